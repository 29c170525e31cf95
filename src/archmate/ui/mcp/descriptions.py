"""What an agent reads to choose among the tools: what each gives, when to call it, and what it needs."""

DESCRIPTIONS = {
    "may_import": (
        "Call before adding an import. Says whether the architecture rules let the file `from` depend on `to`, and "
        "gives `allowed`, the `rule`, its `reason` and both layers. Neither file has to exist yet. Fast."
    ),
    "where_does_it_belong": (
        "Call before creating a file. Gives the `folder` and `layer` for the new code, the existing files that are "
        "most like it, and what each layer may use and how its classes are named."
    ),
    "check": (
        "Call after editing. Checks all rules (layers, cycles, naming, REST API) and gives `findings` with file, line "
        "and a fix, and what was left `unchecked`. Pass since='HEAD' to see only what uncommitted edits have changed."
    ),
    "foundation_governance": (
        "Like `check`, for the rules on layer dependencies, cycles, forbidden libraries and naming only."
    ),
    "api_governance": "Like `check`, for the REST rules only: paths, HTTP methods, status codes and duplicate routes.",
    "introduce_system": (
        "Start here in an unfamiliar repository. Gives its purpose, languages, frameworks, modules, entry points and "
        "the files to read first."
    ),
    "layered_style": (
        "Recovers the architecture from the code: the `style` (such as mvc, ddd or hexagonal), the files of each "
        "layer, the dependencies between layers, and cycles. For violations of rules, call `check`."
    ),
    "list_endpoints": (
        "Lists the HTTP endpoints that the code declares: method, full path, handler, file, line and status codes. "
        "Use it to find a route's handler, or to see that a path is free."
    ),
    "domain_model": "Lists the entities with their files and fields, and the relations between them.",
    "dependencies": (
        "Lists every dependency between two files of the repository, tests included, with its line. It is long: for "
        "an overview call `layered_style`, and for one import `may_import`."
    ),
    "explain_code": (
        "Finds the code behind a question in plain English or Chinese, such as 'where is an order cancelled'. Gives "
        "`sources` (file and line, best first), and an `answer` if Archmate has a model."
    ),
    "api_generation": (
        "Drafts a new REST API as an OpenAPI document that passes the project's rules and clashes with no existing "
        "endpoint. CRUD for an existing entity needs no model; anything else does. Writes no file."
    ),
    "design_system": (
        "Turns a requirement into use cases and bounded contexts, as `dsl`. Pass that back as `previous` to refine it. "
        "Needs a model configured in Archmate, and does not read the repository."
    ),
    "spec_from_document": (
        "Turns a written coding or API standard into rules (`dsl`), and says what became of each clause. Pass `dsl` to "
        "`check` as `rules` to apply it. Needs a model configured in Archmate."
    ),
}
