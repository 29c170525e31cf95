"""The conventions that Java and Kotlin share."""

from archmate.languages.conventions import Conventions, EntrySigns

SHARED = Conventions(
    EntrySigns(
        lines=(
            ("application", r"@(SpringBootApplication|HiltAndroidApp)\b"),
            ("application", r"(public |open )?class \w+ ?(:|extends) ?Application\b"),
            ("application", r"(Micronaut|Quarkus)\.(run|build)\("),
            ("main", r"(public static void|(public )?(suspend )?fun) main ?\("),
        ),
        clues=("main", "Application", "HiltAndroidApp"),
        # A main function in such a class is its author's way to try it out.
        file_name=r"(?!.*(Utils?|Helper|Controller|ServiceImpl)\.\w+$)",
    ),
    fixed_functions=r"(find|read|get|query|search|stream|count|exists|delete|remove)\w*By[A-Z]\w*_[A-Z]\w*",
)
