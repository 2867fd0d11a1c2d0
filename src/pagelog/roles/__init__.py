"""What a value means on a page, such as a price. The engine and every way of writing a wrapper ask here."""

from pagelog.records.schema import Type

VARIANTS = "variants"  # the one role that gives nested records, and so has no type
TEXT_ROLES = ("text", "heading")  # of any page, where the others are of a product
PRICE_ROLES = ("price", "old_price", "max_price")
ROLE_TYPES: dict[str, Type] = {
    "title": "text",
    "link": "url",
    "price": "money",
    "old_price": "money",
    "max_price": "money",
    "in_stock": "bool",
    "image": "url",
    "brand": "text",
    "sku": "text",
    "gtin": "text",
}
