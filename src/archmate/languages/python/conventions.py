"""Python's conventions for names and start-up."""

from archmate.languages.conventions import Conventions, EntrySigns

CONVENTIONS = Conventions(
    EntrySigns(
        lines=(
            ("application", r"\w+ = (\w+\.)?(FastAPI|Flask|Sanic|Litestar|get_[aw]sgi_application)\("),
            ("application", r"(?<=\n)(app|application) = (\w+\.)?(create|make)_app\("),
            ("application", r"(?<=\n)application = \w*[aw]sgi\w*\("),
            ("script", r"if __name__ == .__main__.:"),
        ),
        main_file="__main__.py",
    ),
    fixed_functions=(
        r"__\w+__|(async)?(set|tear|Set|Tear)(Up|Down)\w*|runTest|(assert|skip)[A-Z]\w*|_[A-Z][A-Za-z0-9]*_\w+"
        r"|(visit|enter|depart|leave|do|t|p)_[A-Z]\w*"
    ),
    functions_as_classes=True,
    # A bare name is a built-in.
    conforming_bases=(
        r"(abc|typing|enum|collections|pydantic|sqlalchemy|flask|fastapi|rest_framework|django(?!\.test))\b|\w+$"
    ),
    date_has_time=False,
)
