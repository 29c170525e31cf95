"""Java's conventions for names and start-up."""

from archmate.languages.java.methods import method_names
from archmate.languages.jvm.conventions import SHARED

CONVENTIONS = SHARED._replace(
    privacy_marks="",
    bean_accessors=True,
    snippet_wrapper="class _ {\n%s\n}",
    lists_nested_types=True,
    function_names=method_names,
)
