"""The conventions of TypeScript and JavaScript for names and start-up."""

from archmate.languages.conventions import Conventions, EntrySigns

CONVENTIONS = Conventions(
    EntrySigns(
        lines=(
            (
                "application",
                r"((const|let) |this\.)?(\w+ = )?(await )?"
                r"(NestFactory\.create\w*[(<]|(\w+\.)?(app|server|express|fastify|httpServer)\.listen\()"
                r"|\.listen\((?i:port|\d)",
            ),
            ("frontend", r"(const \w+ = )?(ReactDOM\.(render|createRoot)|createRoot|createApp|bootstrapApplication)\("),
            ("frontend", r"((const|let|var) \w+ = )?new Vue\(\{"),
        ),
        # Other scripts that seem to start a server mostly hold it in a template string.
        file_name=r"(?i).*(main|index|app(lication)?|server|bootstrap|start(up)?|www)(?-i:(?![a-z]))",
    ),
    fixed_functions=r"constructor|default|UNSAFE_\w+|GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS",
    privacy_marks="_$#",
    capitalised_components=True,
    methods_by_key=True,
)
