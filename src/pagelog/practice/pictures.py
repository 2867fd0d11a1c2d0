"""An SVG picture for each item: a shape chosen by its name, in colours chosen by its number."""

from zlib import crc32

from pagelog.practice.catalogue import Item

# Each shape is a body and its trim, on a floor at y = 120.
_SHAPES = {
    "lamp": ("M78 30h44l16 44H62z", "M97 74h6v40h17v6H80v-6h17z"),
    "mug": ("M66 52h56v56q0 12-12 12H78q-12 0-12-12z", "M122 62c30-4 30 44 0 40v-8c19 3 19-27 0-24z"),
    "teapot": (
        "M78 120c-14-8-16-22-14-32L46 62h12l12 12c12-22 66-24 66 18q0 20-14 28z",
        "M84 58q16-10 32 0zM95 48a5 5 0 1 1 10 0 5 5 0 1 1-10 0M131 72c34-8 32 38 2 34l2-7c20 2 20-25-1-20z",
    ),
    "chair": (
        "M76 28h48v26H76zM68 76h64v10H68z",
        "M79 54h6v22h-6zM115 54h6v22h-6zM73 86h7l-3 34h-6zM120 86h7l2 34h-6z",
    ),
    "clock": (
        "M58 78a42 42 0 1 1 84 0 42 42 0 1 1-84 0",
        "M98 48h4v28l19 12-2 4-21-12zM78 113l6 3-4 4h-8zM122 113l-6 3 4 4h8z",
    ),
    "vase": (
        "M88 44h24c-8 22 18 30 16 52q-2 16-12 24H84q-10-8-12-24c-2-22 24-30 16-52z",
        "M86 38h28v6H86zM73 86h54l1 6H72z",
    ),
    "bowl": ("M50 74h100q-4 34-34 41H84q-30-7-34-41z", "M84 115h32v5H84zM48 70h104v5H48z"),
    "candle": ("M82 60h36v60H82z", "M100 28c12 14 9 24 1 26v6h-2v-6c-8-2-11-12 1-26z"),
}
_PARCEL = ("M64 62h72v58H64z", "M60 54h80v12H60zM96 66h8v54h-8z")
_COLOURS = (  # wall, body, trim
    ("#f3e6d3", "#d08a3c", "#6b4423"),
    ("#e1ebe4", "#5f9279", "#27463a"),
    ("#f5e1dc", "#cf6f58", "#6e2f22"),
    ("#e0e8f0", "#6489b0", "#28405a"),
    ("#ece4ef", "#9779a6", "#49335a"),
)


def picture(item: Item) -> str:
    body, trim = next((shape for word, shape in _SHAPES.items() if word in item.name.lower()), _PARCEL)
    wall, paint, dark = _COLOURS[crc32(item.sku.encode()) % len(_COLOURS)]
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 150">'
        f'<path d="M0 0h200v150H0z" fill="{wall}"/><path d="M0 120h200v30H0z" fill="{dark}" opacity=".1"/>'
        f'<path d="{body}" fill="{paint}"/><path d="{trim}" fill="{dark}"/></svg>'
    )
