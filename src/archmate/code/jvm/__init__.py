"""What Java and Kotlin share: source sets, and the resolution of names.

Resolution needs more than plain names, so the lexers mark some:

`declared`    `Order`, `total` (top level), `Order.Line` (a nested type), `toDto@Order` (a Kotlin extension)
`references`  `Order`, `shop.Order` (as written), `.toDto` (after a dot), `:Base` (a supertype)
"""

MEMBER = "."
SUPERTYPE = ":"
RECEIVER = "@"
