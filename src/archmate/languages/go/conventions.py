"""Go's conventions for names and start-up."""

from archmate.languages.conventions import Conventions, EntrySigns

CONVENTIONS = Conventions(
    EntrySigns(lines=(("main", r"func main\(\)"),), clues=("func main",)),
    fixed_functions=r"_|(Test|Benchmark|Example|Fuzz)\w*_\w+",
    exports_by_capital=True,
)
