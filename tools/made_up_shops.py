"""Made-up cards and product pages to fit the price reader on.

The saved pages are mostly American and in stock. These add other languages, unit prices, instalments, members' prices,
ranges, meaningless class names and products without a price.
"""

from __future__ import annotations

import json
from dataclasses import dataclass
from decimal import Decimal
from random import Random

# For each language, ways to write each kind of amount. `|` separates them, and `{}` is the amount.
PHRASES = {
    "en": {
        "money": "${}|£{}|{} USD|€{}|${} AUD|Rs. {}",
        "now": "Now {}|Sale price {}|Our price: {}|Special Price {}|Only {}|Current price is: {}.",
        "plain": "Price: {}|Regular price {}|{} each|{} / set|{} inc. VAT|{} + free shipping|{} Free delivery|Price {}",
        "old": "Was {}|RRP {}|List Price: {}|Regular price {}|MSRP: {}|Reg. {}|Compare at {}|{} RRP|Originally {}",
        "recommended": "RRP {}|MSRP: {}",
        "start": "From {}|Starting at {}|As low as {}|2 offers from {}",
        "saving": "Save {}|You save: {}|{} off|-{}|({} off)|Extra {} coupon|Savings {}|{} discount",
        "unit": "{}/kg|({} / 100 g)|{} per litre|Unit price {}|({}/oz)|{} per sq ft|Price per kg: {}",
        "instalment": "or 4 payments of {}|{}/mo|From {} per month|Pay in 3 of {}|12 x {}|{} with Klarna",
        "delivery": "+ {} shipping|Delivery: {}|{} delivery|Shipping from {}|+{} postage",
        "threshold": "Free shipping over {}|Free delivery on orders of {}+|Spend {} for a gift|Gifts under {}",
        "member": "Members: {}|{} with Club card|Member price {}|Subscribe and pay {}|{} for members|With code {}",
        "net": "{} ex. VAT|({} excl. tax)|Excl. VAT: {}",
        "lowest": "Lowest price in 30 days: {}",
        "tier": "10 or more {}|5+ {}|Buy 6 or more for {} each|{} each for 12+|10-49 units: {}",
        "multibuy": "Buy 3 for {}|2 for {}",
        "payment": "{} by bank transfer",
        "addon": "Gift wrap: {}|Add engraving for {}|Installation {}|{} for assembly",
        "gross": "(inc. VAT {})|({} incl. tax)|Incl. VAT: {}",
        "request": "Call for price|Price on request|POA",
        "other": "Used: {}|{} (3 new offers)|Add a warranty for {}|Total: {}|Approx. {}|Deposit {}",
        "to": " – |-| to | - ",
        "noise": "Free shipping|Sale|Save 20%|Sold out|New|In stock|Members get more|Next day delivery|Best value",
    },
    "de": {
        "money": "{} €|€ {}|{} EUR|CHF {}|{} €*",
        "now": "Jetzt {}|nur {}|Angebotspreis {}|Aktueller Preis: {}",
        "plain": "Preis: {}|Normaler Preis {}|{} inkl. MwSt. zzgl. Versand|{} / Stück|Regulärer Preis: {}",
        "old": "UVP {}|statt {}|Vorher: {}|Normaler Preis {}|{} UVP|Ursprünglich: {}",
        "recommended": "UVP {}",
        "start": "ab {}|Ab {}",
        "saving": "Sie sparen {}|{} gespart|-{}|{} Rabatt",
        "unit": "({} / 1 kg)|1 l = {}|Grundpreis: {}|{}/kg|{} pro 100 ml",
        "instalment": "oder {} mtl.|12 Raten à {}|{} / Monat",
        "delivery": "zzgl. {} Versand|Versand: {}|Lieferung {}",
        "threshold": "Versandkostenfrei ab {}|Mindestbestellwert {}",
        "member": "Mitgliederpreis {}|{} im Abo|Mit Kundenkarte {}",
        "net": "{} netto|{} zzgl. MwSt.",
        "lowest": "Niedrigster Preis der letzten 30 Tage: {}|30-Tage-Bestpreis: {}",
        "tier": "ab 10 Stück {}|{} ab 5 Stk.",
        "multibuy": "3 für {}",
        "payment": "{} bei Vorkasse",
        "addon": "Geschenkverpackung: {}|Montage {}",
        "gross": "(inkl. MwSt. {})|({} brutto)",
        "request": "Preis auf Anfrage",
        "other": "Gebraucht ab {}|zzgl. {} Pfand",
        "to": " – | bis ",
        "noise": "Kostenloser Versand|Angebot|Ausverkauft|Sofort lieferbar|Neu",
    },
    "fr": {
        "money": "{} €|{}€|{} $|{} CHF",
        "now": "Prix soldé {}|Maintenant {}|Prix réduit {}",
        "plain": "Prix {}|{} TTC|Prix habituel {}",
        "old": "Prix de base {}|au lieu de {}|Prix conseillé : {}|Avant {}|Prix habituel {}",
        "recommended": "Prix conseillé {}",
        "start": "À partir de {}|Dès {}",
        "saving": "Économisez {}|-{}|{} de remise",
        "unit": "{} / kg|soit {} le litre|Prix au kilo {}",
        "instalment": "ou 3x {}|{} / mois|4 fois {}",
        "delivery": "Livraison {}|+ {} de livraison",
        "threshold": "Livraison offerte dès {}|Cadeau dès {} d'achat",
        "member": "Prix adhérent {}|{} avec la carte fidélité",
        "net": "{} HT",
        "lowest": "Prix le plus bas : {}",
        "tier": "Dès 10 pièces : {}|5 ou plus {}",
        "multibuy": "2 pour {}",
        "payment": "{} par virement",
        "addon": "Emballage cadeau : {}",
        "gross": "({} TTC)",
        "request": "Prix sur demande",
        "other": "dont {} d'éco-participation|D'occasion dès {}",
        "to": " – | à ",
        "noise": "Livraison gratuite|Promo !|Épuisé|Nouveau",
    },
    "es": {
        "money": "{} €|$ {}|R$ {}|S/ {}",
        "now": "Ahora {}|Por {}|Precio de oferta {}",
        "plain": "Precio: {}|{} IVA incluido|Preço {}",
        "old": "Antes {}|PVP {}|Precio habitual {}|De {}",
        "recommended": "PVP {}",
        "start": "Desde {}|A partir de {}",
        "saving": "Ahorra {}|{} de descuento|Economize {}",
        "unit": "{}/kg|({} el litro)",
        "instalment": "12 cuotas de {}|ou 10x de {} sem juros|{} al mes",
        "delivery": "Envío {}|Frete: {}",
        "threshold": "Envío gratis desde {}|Pedidos superiores a {}",
        "member": "Precio socio {}|{} con tarjeta",
        "net": "{} sin IVA|{} + IVA",
        "lowest": "Precio más bajo en 30 días: {}",
        "tier": "A partir de 10 unidades {}|6 o más: {}",
        "multibuy": "3 por {}",
        "payment": "{} no Pix|{} à vista|No boleto: {}|{} con transferencia",
        "addon": "Montaje: {}|Embalagem para presente {}",
        "gross": "(con IVA {})",
        "request": "Precio a consultar|Sob consulta",
        "other": "Usado desde {}",
        "to": " - | a ",
        "noise": "Envío gratis|Oferta|Agotado",
    },
    # Languages whose words the reader may not know.
    "xx": {
        "money": "{} zł|{} kr|{} Kč|{} ₽|{} lei|{} TL|{} Ft",
        "now": "Teraz {}|Acum {}|Nyt {}",
        "plain": "Cena {}|Pris: {}|Цена: {}|Hinta {}",
        "old": "Før {}|Ennen {}|Dříve {}",
        "recommended": "RRP {}",
        "start": "od {}|fra {}|от {}",
        "saving": "Spar {}|-{}|Oszczędzasz {}",
        "unit": "{}/kg|{} / l|{}/vask|({} / 100 kpl)",
        "instalment": "{}/mån|10 x {}",
        "delivery": "Dostawa {}|Frakt {}",
        "threshold": "Darmowa dostawa od {}|Fri frakt över {}",
        "member": "Medlemspris {}|Cena klubowa {}",
        "net": "{} netto",
        "lowest": "Najniższa cena z 30 dni: {}",
        "tier": "od 10 szt. {}|20+ {}",
        "multibuy": "2 voor {}",
        "payment": "{} via Pix",
        "addon": "ラッピング：{}",
        "gross": "（税込{}）|({} brutto)",
        "request": "Цена по запросу",
        "other": "+ {}",
        "to": " – | do ",
        "noise": "Nowość|Fri frakt|Ale",
    },
}
CLASSES = {
    "plain": "price|product-price|amount|money|price-item--regular|regular-price|prix|preis|price sales|value",
    "now": "price|sale-price|special-price|price--sale|price-new|current-price|is-reduced|discount-price|final-price",
    "old": "old-price|price--compare|was-price|regular-price|list-price|price-standard|strike|original-price|rrp",
    "recommended": "price price--rrp|msrp",
    "saving": "saving|price-saving|badge|discount-amount|you-save|price-discount",
    "unit": "unit-price|price-per-unit|price--unit|base-price|price-ppu",
    "instalment": "installments|financing|price-monthly|klarna-message",
    "delivery": "shipping|delivery-cost|shipping-price",
    "threshold": "shipping-note|promo|usp",
    "member": "member-price|price-club|loyalty|subscription-price",
    "net": "price-excluding-tax|price-net|price--withoutTax",
    "lowest": "omnibus|lowest-price",
    "tier": "note|bulk|qty-break|price",
    "multibuy": "note|promo|multibuy",
    "payment": "note|pix|price|price-boleto",
    "addon": "note|gift-wrap|extra|price",
    "other": "note|more-offers|secondary",
    "box": "price-box|price|prices|product-price|price price--on-sale|pricing|info|product-price-and-shipping",
    "card": "card|product-item|product-card|tile|item|product|grid__item",
    "related": "related products|upsells|recommendations|carousel|more|section|block|row",
    "main": "product-info|summary|product-details|pdp-main|col|buybox",
}
# Each side amount as a share of the price.
SHARES = {
    "saving": (0.1, 1.4), "unit": (0.05, 6), "instalment": (0.05, 0.34), "delivery": (0.05, 1.2), "threshold": (0.5, 4),
    "member": (0.7, 0.95), "net": (0.8, 0.85), "lowest": (0.85, 1.2), "other": (0.1, 1.2),
    "tier": (0.6, 0.93), "multibuy": (1.5, 2.8), "payment": (0.8, 0.93), "addon": (0.03, 0.6),
}  # fmt: skip
MISLEADING = ["product-card", "options", "slider", "variant-picker", "banner", "title-block", "review-and-buy"]
SERVICES = [
    "Hemming: {}",
    "Sample {}",
    "Spare cover: {}",
    "Site survey {}",
    "RRP {}",
]  # labels with no cue of a side amount
NAMES = ["Oak tray", "Club chair", "Wool throw 130 x 170", "Delivery van kit", "Tea 250 g", "Lamp R 20", "Old town map"]


@dataclass(frozen=True)
class MadeUp:
    """A card's or a page's markup, with its right price and old price."""

    html: str
    price: Decimal | None
    old_price: Decimal | None


class Theme:
    """One shop's way of writing prices."""

    def __init__(self, random: Random) -> None:
        self.random, self.language = random, random.choice(["en", "en", "en", "de", "fr", "es", "xx"])
        self.money = self.phrase("money")
        self.naming = random.choice(["meaningful", "meaningful", "meaningful", "hashed", "none"])
        self.form = random.choice(["whole"] * 8 + ["sign apart", "cents apart", "cents apart, no sign", "no sign"])
        self.places = 2 if "cents" in self.form or random.random() < 0.75 else 0
        self.classes = {kind: random.choice(names.split("|")) for kind, names in CLASSES.items()}

    def phrase(self, kind: str) -> str:
        return self.random.choice(PHRASES[self.language][kind].split("|"))

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def amount(self, of: Decimal | int = 100, least: float = 0.2, most: float = 4) -> Decimal:
        return Decimal(f"{float(of) * self.random.uniform(least, most) + 1:.{self.places}f}")

    def element(self, kind: str, inner: str, tag: str = "") -> str:
        name = {"meaningful": self.classes[kind], "hashed": f"css-{sum(map(ord, kind))}q", "none": ""}[self.naming]
        tag = tag or self.random.choice(["span", "span", "div", "div", "p"] if kind in SHARES else ["span", "div"])
        return f'<{tag} class="{name}">{inner}</{tag}>'

    def written(self, amount: Decimal, in_parts: bool = False) -> str:
        digits = f"{amount}" if self.language == "en" else f"{amount}".replace(".", ",")
        if not in_parts or self.form == "whole":
            return self.money.format(digits)
        if self.form == "no sign":
            return digits if self.naming == "meaningful" else self.money.format(digits)
        if self.form == "cents apart":
            return self.money.format(f"{digits[:-3]}<sup>{digits[-2:]}</sup>")
        if self.form == "cents apart, no sign":
            return f"{digits[:-3]}<sup>{digits[-2:]}</sup>"
        return f"<span>{self.money.format(f'</span><span>{digits}</span><span>')}</span>"

    def labelled(self, kind: str, amount: Decimal, phrase: str = "{}", tag: str = "", in_parts: bool = True) -> str:
        """An amount with its words: in one text, in elements of their own, or beside the amount's element."""
        before, after = phrase.split("{}")
        written = self.written(amount, in_parts)
        inner = f"<{tag}>{written}</{tag}>" if tag else written
        match self.random.randrange(6):
            case 0 | 1:
                return self.element(kind, f"<span>{before}</span><span>{inner}</span><span>{after}</span>")
            case 2:
                return f"<div>{before}{self.element(kind, inner)}{after}</div>"
        return self.element(kind, before + inner + after)

    def side_amount(self, kind: str, price: Decimal, old: Decimal | None = None) -> str:
        amount = old - price if kind == "saving" and old else self.amount(price, *SHARES[kind])
        return self.labelled(kind if self.chance(0.7) else "other", amount, self.phrase(kind), in_parts=False)

    def price_box(self, price: Decimal, old: Decimal | None) -> str:
        parts = self.reduced(price, old) if old else self.unreduced(price)
        kinds = [kind for kind in SHARES if self.chance(0.3 if old and kind == "saving" else 0.05)]
        outside = ""
        for side in (self.side_amount(kind, price, old) for kind in kinds):
            if self.chance(0.4):
                outside += side
            else:
                parts.insert(0 if self.chance(0.25) else len(parts), side)
        if self.chance(0.3):
            parts.insert(self.random.choice([0, len(parts)]), f"<span>{self.phrase('noise')}</span>")
        box = " ".join(parts)
        box = self.element("box", box, "div") if self.chance(0.85) else box
        if self.chance(0.06):
            sizes = (price, self.amount(price, 1.1, 2), self.amount(price, 2, 4))
            outside += f"<select>{''.join(f'<option>Size - {self.written(size)}</option>' for size in sizes)}</select>"
            return box + outside
        return outside + box if self.chance(0.2) else box + outside

    def unreduced(self, price: Decimal) -> list[str]:
        if self.chance(0.12):
            ends = (self.written(amount, self.form != "no sign") for amount in (price, self.amount(price, 1.1, 3)))
            return [self.element("plain", self.phrase("to").join(f"<span>{end}</span>" for end in ends))]
        if self.chance(0.05):  # only the second amount's label says that the first is net
            net, gross = self.written(round(price / Decimal("1.2"), self.places)), self.phrase("gross")
            if self.chance(0.5):
                return [self.element("plain", f"{net} {gross.format(self.written(price))}")]
            return [self.element("plain", net), self.labelled("other", price, gross, in_parts=False)]
        if self.chance(0.04):
            return [f"<h2>{self.written(price)}</h2>"]
        phrase = self.phrase(self.random.choice(["plain", "plain", "start"])) if self.chance(0.4) else "{}"
        parts = [
            self.labelled("old" if self.chance(0.03) and "list" in self.classes["old"] else "plain", price, phrase)
        ]
        if self.chance(0.15):  # the markup of a sale, which a style sheet hides
            struck = self.random.choice(["", self.written(price), self.written(self.amount(price, 0.5, 0.9))])
            parts += [self.element("old", struck, "s"), self.labelled("now", price, self.phrase("now"))]
        elif self.chance(0.1):  # what a script left behind
            hidden = self.random.choice(["hidden", 'style="display: none"', 'class="hidden"'])
            stale = self.labelled(self.random.choice(["now", "plain"]), self.amount(price, 0.6, 1.5))
            parts.insert(self.random.randrange(2), f"<div {hidden}>{stale}</div>")
        return parts

    def reduced(self, price: Decimal, old: Decimal) -> list[str]:
        tag = self.random.choice(["del", "s", "", "", ""])
        was = self.labelled(
            "old" if self.chance(0.8) else "plain", old, self.phrase("old") if self.chance(0.4) else "{}", tag
        )
        phrase = self.phrase(self.random.choice(["now", "now", "start"])) if self.chance(0.3) else "{}"
        now = self.labelled("now" if self.chance(0.6) else "plain", price, phrase, "ins" if tag == "del" else "")
        parts = [was, now] if self.chance(0.5) else [now, was]
        if self.chance(0.06):
            return [f"<p>{self.phrase('old').format(self.written(old))} {phrase.format(self.written(price))}</p>"]
        if self.chance(0.08):
            parts.insert(0, self.labelled("recommended", self.amount(old, 0.95, 1.3), self.phrase("recommended")))
        elif self.chance(0.15):
            spoken = (self.phrase(kind).format(self.written(amount)) for kind, amount in (("old", old), ("now", price)))
            parts += [f'<span class="sr-only">{text}</span>' for text in spoken]
        elif self.chance(0.1):  # the markup of a plain price, which a style sheet hides
            parts.insert(0, self.labelled("plain", self.random.choice([price, price, old]), self.phrase("plain")))
        return parts

    def product(self, priced: bool) -> MadeUp:
        """The part of a card or a page that shows the price."""
        price = self.amount()
        if not priced and self.chance(0.25):
            phrase = self.phrase("addon") if self.chance(0.5) else self.random.choice(SERVICES)
            parts = [self.element("plain", self.phrase("request")), self.labelled("other", price, phrase)]
            return MadeUp("".join(parts[:: self.random.choice([1, 1, -1])]), None, None)
        if not priced:
            kinds = [kind for kind in ("threshold", "delivery", "saving", "addon") if self.chance(0.2)]
            return MadeUp(
                f"<p>{self.phrase('noise')}</p>" + "".join(self.side_amount(k, price) for k in kinds), None, None
            )
        old = self.amount(price, 1.05, 2.5) if self.chance(0.45) else None
        return MadeUp(self.price_box(price, old), price, old)

    def card(self, priced: bool = True) -> MadeUp:
        product, link = self.product(priced), f'<a href="/p/{self.random.randrange(999)}">'
        name = self.random.choice(NAMES) if self.chance(0.93) else f"Gift set {self.written(self.amount())} edition"
        rating = f"<span>{self.random.uniform(3, 5):.2f}</span> <span>(12)</span>" if self.chance(0.2) else ""
        if self.chance(0.3):
            inner = f"{link}<img src=a.jpg><h3>{name}</h3>{rating}{product.html}</a>"
        else:
            inner = f"{link}<img src=a.jpg></a><div><h3>{link}{name}</a></h3>{rating}{product.html}</div>"
        return MadeUp(self.element("card", inner, "li"), product.price, product.old_price)

    def nested(self, inner: str) -> str:
        """Put markup into a few elements, whose classes may mislead."""
        for _ in range(self.random.choice([0, 0, 1, 2, 4, 7])):
            inner = f'<div class="{self.random.choice(MISLEADING) if self.chance(0.06) else "row"}">{inner}</div>'
        return inner

    def page(self) -> MadeUp:
        product, name = self.product(self.chance(0.7)), self.random.choice(NAMES)
        price, head, shown = product.price, f"<title>{name}</title>", product.html
        if price and self.chance(0.55):
            stale = product.old_price or self.amount(price, 0.8, 1.3)
            is_drawn_later = self.chance(0.15)
            offer = {"@type": "Offer", "price": str(stale if self.chance(0.35) and not is_drawn_later else price)}
            data = {"@type": "Product", "name": name, "offers": offer}
            head += f'<script type="application/ld+json">{json.dumps(data)}</script>'
            if is_drawn_later:
                product, shown = MadeUp("", price, None), self.product(priced=False).html
        facts = "".join(f"<p>Fact {'x' * n}</p>" for n in range(self.random.choice([0, 0, 0, 1, 3, 8, 20, 50])))
        shown = self.nested(shown)
        summary = f"{shown}<h1>{name}</h1>" if self.chance(0.1) else f"{self.nested(f'<h1>{name}</h1>')}{facts}{shown}"
        summary += '<form><button class="add-to-cart">+</button></form>' * self.chance(0.6 if price else 0.2)
        summary += self.side_amount("threshold", Decimal(40)) * self.chance(0.3)
        banner = self.phrase("threshold").format(self.written(self.amount())) * self.chance(0.5)
        basket = (
            f'<a href="/cart">{self.written(self.random.choice([Decimal("0.00"), self.amount()]))}</a>'
            * self.chance(0.3)
        )
        related_theme = self if self.chance(0.6) else Theme(self.random)
        cards = "".join(related_theme.card().html for _ in range(self.random.choice([0, 0, 1, 1, 2, 3, 4])))
        related = self.element("related", self.nested(f"<h2>More</h2><ul>{cards}</ul>"), "section")
        main = f"<div><img src=b.jpg>{self.element('main', summary, 'div')}</div>" if self.chance(0.8) else summary
        body = f"<header><p>{banner}</p>{basket}</header><main>{main}{related}</main>"
        return MadeUp(f"{head}<body>{'<div>' * self.random.randrange(4)}{body}", price, product.old_price)


def made_up_cards(count: int, seed: int = 0) -> list[MadeUp]:
    """Each is one `li`."""
    random = Random(seed)
    return [Theme(random).card(priced=random.random() < 0.85) for _ in range(count)]


def made_up_product_pages(count: int, seed: int = 0) -> list[MadeUp]:
    random = Random(seed)
    return [Theme(random).page() for _ in range(count)]
