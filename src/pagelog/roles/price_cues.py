"""The words, in class names and in labels of many languages, that say what an amount is. Their weights are fitted."""

from __future__ import annotations

import re
from functools import lru_cache

from pagelog.page import Element
from pagelog.page.text import HEADINGS, is_hidden
from pagelog.roles.old_price import STRUCK_TAGS, class_words, ends_with_old_price_label, is_old_class, is_struck

Cues = frozenset[str]

# The kinds of amount that stand beside a price, and are neither it nor an old price.
SIDE_KINDS = frozenset(
    ["saving", "unit", "instalment", "delivery", "threshold", "member", "net", "lowest", "other", "plus", "minus"]
) | {"tier", "multibuy", "payment", "addon", "request"}


def _patterns(**cues: str) -> list[tuple[str, re.Pattern[str]]]:
    """Compile each cue's alternatives, which white space separates. `_` stands for a space."""
    return [(cue, re.compile("|".join(words.split()).replace("_", " "))) for cue, words in cues.items()]


_PRICE = r"""price preis prix precio prezz pre[cç]o prijs \bpris\b \bcen[ay]\b цен[аы] ціна fiyat hinta \bpre[tț]\b
    \bár\b τιμή harga \bgiá 价 價 価格 가격 판매가 ราคา السعر מחיר"""
_DELIVERY = r"""shipping deliver postage p&p versand liefer livraison \bport\b env[ií]o entrega spedizione consegna
    verzend bezorg frete portes dostaw wysyłk doprav frakt fragt toimitus kargo доставк 运费 運費 免運 送料 배송
    משלוח شحن"""
_SAVING = r"""\bsav(?:e|ing) discount rebate coupon voucher cashback \bspar(?:en?|st|a)?\b ersparnis rabat gutschein
    [ée]conomi remise réduction ahorr descuento dto\b cupón risparmi sconto bespaar korting voordeel desconto poup
    oszczędz taniej ušetř sleva säästä indirim скидк эконом выгод 省 折扣 割引 할인(?!가) 쿠폰"""
_INSTALMENT = r"""instal+ments? payments? financ klarna afterpay affirm clearpay sezzle monthly \braten?\b monatl \bmtl
    mensualit \bfois\b cuotas? plazos parcelas? juros termijn \braty?\b taksit рассрочк кредит \bemi\b 分期"""
_MEMBER = r"""member club loyalty \bprime\b \bvip\b subscri auto.?(?:ship|deliver) with_(?:card|code)
    mitglied kundenkarte \babo\b adhérent fidélité \bsoci[oi]s?\b tarjeta \bleden medlem klub карт[еоы]
    会员 會員 会員 회원"""
_MEASURE = (
    r"(?:kg|kilo\w*|g|gr|gramm?\w*|mg|l|lt|ltr|lit(?:er|re|ro)s?|ml|cl|oz|fl\.?_?oz|ounce|lbs?|pound|m|m2|m²|qm"
    r"|met(?:er|re|ro)|sq\.?_?\w+|ft|foot|count|ct|serving|wash|load|sheet|dose|capsule|кг|г|л|мл)(?!\w)"
)
_RECOMMENDED = r"\b(?:rrp|msrp|mrp|uvp|pvpr?|srp)\b advies conseill consigliat"
_PERIOD = r"(?:mo|mon|mth|month|monat|mois|mes|mês|mese|maand|mnd|mån|md|mies|мес|wk|week|woche|月|월)(?![a-z])"
_PER = r"(?:/|\b(?:per|pro|par|por|je|le|la|el|al|a|au|za|за|pr)\b\.?)"
_TAX = r"(?:vat|tax|gst|mwst|ust|tva|iva|btw|moms)"
_SEVERAL = r"(?<![\d.,])(?:[2-9]|[1-9]\d{1,4}|\d[.,]\d{3})"
_PIECES = r"(?:units?|pcs?|pieces|items|stück|stk|st|pièces|unités|unidades|uds?|pezzi|pz|stuks|szt|шт)\b\.?"
_OR_MORE = r"(?:or_more|and_(?:up|above)|oder_mehr|(?:ou|et)_plus|o_más|ou_mais|o_più|of_meer|[個点件]以上|개_이상)"
_FROM = r"\b(?:from|ab|dès|partir_de|desde|da|vanaf|od|от)"
_AT = r"\W*(?:(?:for|at|only|each|für|je|nur|à|a|por|voor|po|по)\W+)*$"
_PAYMENT = (
    r"""(?:pix|boleto|[àa]_vista|(?:bank_|wire_)transfer|transferencia|efectivo|contado|vorkasse|virement|bonifico)\b"""
)
_ADDONS = r"""gift.?(?:wrap\w*|box|bag|packaging|message) engraving personali[sz]ation monogram\w* installation assembly
    insurance geschenkverpackung gravur montage aufbau emballage_cadeau gravure (?:envoltorio|papel)_(?:de|para)_regalo
    grabado montaje instalación confezione_regalo montaggio embalagem_(?:de|para)_presente cadeauverpakking
    ラッピング 名入れ"""
_ADDON = "|".join(_ADDONS.split())

_IN_MARKUP = _patterns(
    price=rf"{_PRICE} \bamount \bmoney \bcost\b \bprc\b",
    now=r"\b(?:sales?|special|final|current|now|new|actual|our|offer|deal|promo|reduced|discounted|selling|pay|red)\b"
    r" (?:sale|special|final|current|our|deal|offer|sell)price pricetopay",
    regular=r"\b(?:regular|standard|retail|initial)\b (?:normal|base|full|list)_?price price_(?:normal|full)",
    saving=r"\b(?:sav(?:e|ed|ings?)|discount|coupon|voucher|rebate|off|badge|percent\w*|reduction|cashback)\b",
    unit=r"unit_?price price_unit baseprice \b(?:per|ppu|uom|kg|kilo|measure\w*|grundpreis|reference)\b",
    instalment=r"instal+ment financ klarna afterpay \b(?:month\w*|affirm|emi|raten?|credit|cuotas?|parcel\w+)\b",
    delivery=r"ship deliver postage versand logistic freight",
    member=r"member loyalty \b(?:club\w*|vip|prime|subscri\w+|sns)\b",
    net=r"\b(?:excl\w*|ex|without)_(?:vat|tax) \bnet(?:to)?\b exvat",
    payment=r"\b(?:pix|boleto|a_?vista)\b",
    addon=r"gift_?wrap",
    recommended=_RECOMMENDED,
    lowest=r"omnibus lowest",
    max=r"\b(?:max|maximum|high)_?price price_(?:max|to|high)\b",
    cents=r"\b(?:cents?|fraction\w*|decimals?|sup|superscript|pence|centavos)\b",
    spoken=r"sr_only screen_?reader visually_?hidden offscreen a11y \bclipped\b",
    hidden=r"(?:^|\|)(?:is_|u_|a_|aok_)?(?:hidden|hide|d_none|invisible)(?:$|\|)",
    title=r"\b(?:title|name|description|desc)\b",
    rating=r"rating review \bstars?\b \b(?:count|qty|quantity|weight)\b",
    option=r"\b(?:options?|variants?|swatch\w*|addons?|warranty|protection|bundle|accessor\w+|tier\w*)\b",
    related=r"related recommend up_?sell cross_?sell similar carousel slider swiper slick recent sponsor \balso\b",
    card=r"(?:product|item)_?(?:card|tile) \b(?:miniature|teaser)\b",
    frame=r"\b(?:footer|nav\w*|menu|announce\w*|banner|filters?|facets?)\b (?:site|page|main)_header",
    overlay=r"\b(?:modal|popup|popover|drawer|tooltip|dialog|mini_?cart|dropdown)\b",
    main=r"\b(?:main|pdp|buy_?box|summary)\b product_(?:info|details?|single|form|view)",
)
_BEFORE = _patterns(
    price=rf"(?:{'|'.join(_PRICE.split())})\D{{0,12}}$",
    now=r"""\b(?:now|only|just|today|sale|jetzt|nur|maintenant|ahora|agora|por|ora|nu|voor|teraz|nyní|сейчас)\W*$
        (?:sale|special|current|our|your|deal|offer|final|discounted)_price aktueller angebotspreis sonderpreis
        verkaufspreis prix_(?:actuel|soldé|promo|réduit) precio_(?:actual|de_oferta) 할인가 特價 特价 现价 セール""",
    regular=r"regular regulär normal habituel habitual régulier standard",
    start=r"""\b(?:from|ab|dès|desde|da|vanaf|od|от|від|fra|från|alkaen)\W*$ partir partire start(?:s|ing) as_low_as""",
    saving=rf"{_SAVING} \boff\b \bextra\b \bget\W*$ \bworth\b gift_card",
    unit=rf"""unit_price grundpreis stückpreis prix_unitaire precio_unitario {_PER}_?\d*_?{_MEASURE}\W*$
        \b{_MEASURE}_?[=:]\W*$""",
    instalment=rf"{_INSTALMENT} \d_?[x×]_?(?:de|of|di|von)?\W*$ \bpay_in\b",
    delivery=_DELIVERY,
    threshold=r"""\b(?:over|above|under|below|spend|up_to|orders?(?:_of)?|über|unter|bis_zu|jusqu.à)\W*$ bestellwert
        \b(?:superiores?_a|más_de|oltre|sopra|boven|powyżej|över|acima_de)\W*$ minimum 满 滿""",
    recommended=_RECOMMENDED,
    member=_MEMBER,
    net=rf"\b(?:ex|exc|excl\w*|exkl|ohne|sin|hors|zzgl)\.?_{_TAX}\W*$ \bnetto\W*$ 税[抜別]き?(?:価格)?\W*$",
    gross=rf"(?:\b(?:inc|incl\w*|inkl|con|com)\.?_?{_TAX}|\bttc|\bbrutto|税込み?(?:価格)?|含税价?)\W*$",
    tier=rf"""{_SEVERAL}_?(?:{_PIECES}_)?{_OR_MORE}{_AT} {_FROM}_{_SEVERAL}_?{_PIECES}{_AT}
        ^(?:(?:buy|qty|quantity|ab)\W*)?{_SEVERAL}(?:_?\+|_?[-–]_?\d+|(?<=ab_\d)|(?<=ab_\d\d))_?(?:{_PIECES})?{_AT}
        \b(?:bulk|volume|wholesale)_price staffelpreis""",
    multibuy=rf"(?:^\W*|\b(?:buy|any|or|kaufe?)_){_SEVERAL}_(?:{_PIECES}_)?(?:for|für|pour|por|voor)\W*$",
    payment=rf"\b{_PAYMENT}\W*(?:por\W*)?$",
    addon=rf"(?:^\W*|\b(?:add|optional)_(?:an?_)?)(?:{_ADDON})\W*(?:for\W*)?$ (?:{_ADDON})_?[:：]\W*$",
    lowest=r"""lowest niedrigst bestpreis plus_bas más_bajo più_basso laagste najniższa
        30_(?:days|tage|jours|días|giorni|dni)""",
    other=r"""\b(?:used|refurbished|pre-owned|open.box|more_options|gebraucht|d.occasion|usado|usato|offers|sellers?|approx\w*)\b
        \b(?:total|subtotal|deposit|pfand|éco-part\w*|dont|fee|warranty|protection|earn)\b""",
    plus=r"(?<!\d)\+_?$ \b(?:plus|zzgl\.?|add)_?$",
    minus=r"^\W*[-−–]_?$",
    bracket=r"\(_?$",
)
_AFTER = _patterns(
    unit=rf"^\W*{_PER}_?[\d.,]*_?(?:{_MEASURE}|einheit|unit\b)",
    per=r"^\W*/ ^_?(?:per|pro)_",
    each=rf"^\W*(?:{_PER}_?)?(?:each|ea|pc|piece|item|stück|stk|st|pièce|unidad|ud|szt|шт)\b",
    instalment=rf"^\W*(?:{_PER}|im)_?{_PERIOD} ^\W*[x×]_?\d ^\D{{0,16}}(?:{'|'.join(_INSTALMENT.split())})",
    saving=rf"^\W*(?:off\b|back\b|value\b|credit|gift|gespart|günstiger|(?:de_|di_|d.)?(?:{'|'.join(_SAVING.split())})\w*\W*$)",
    delivery=rf"^[^\w+]*(?:for_|de_|di_|frais_de_)?(?:{'|'.join(_DELIVERY.split())})",
    threshold=r"^\+$ ^\W*(?:or_more|and_(?:up|over|above)|d.achats?|以上|이상)",
    member=rf"^\D{{0,12}}(?:{'|'.join(_MEMBER.split())})",
    tier=rf"""^\W*(?:(?:each|ea)\W+)?(?:for|when_you_buy)_{_SEVERAL}(?:\+|_{_OR_MORE})
        ^\W*{_FROM}_{_SEVERAL}_?{_PIECES}""",
    payment=rf"^\W*(?:(?:no|via|par|com|em|pagando|by|with|por|con|en|al|bei)_)*{_PAYMENT}(?:_(?:no|ou)_{_PAYMENT})*",
    addon=rf"^\W*(?:for|für|pour)_(?:{_ADDON})",
    net=rf"^\W*(?:(?:ex|exc|excl\w*|exkl|ohne|sin|hors|zzgl|\+)\.?_?{_TAX}|ht\b|netto)",
    gross=rf"^\W*(?:(?:inc|incl\w*|inkl|con|com)\.?_?{_TAX}|ttc\b|brutto|税込)",
    other=r"^\W*\d+\D{0,16}(?:offers?|angebote?|offres?|ofertas?|offerte) ^\W*(?:used|deposit|pfand|to_rent) éco-part",
    old=r"^\W*(?:rrp|msrp|uvp|list|retail|was|reg\w*)\W*$",
)
_FREE = re.compile(
    r"free|gratis|grátis|gratuit|kostenlos|frei|offert|\bfri\b|darmow|zdarma|бесплатн|無料|무료|免"
).search
_ON_REQUEST = re.compile(
    r"\W*(?:(?:please )?(?:call|ask|e-?mail|contact|enquire|inquire|log ?in|sign in)(?: us)? (?:for|to see) "
    r"(?:a |our )?(?:best )?pric(?:es?|ing)|see price in (?:cart|basket)"
    r"|(?:price:? )?(?:(?:up)?on (?:request|application)|p\.?o\.?a)"
    r"|(?:preis:? )?auf anfrage|(?:prix ?:? )?sur (?:demande|devis)|(?:precio:? )?a consultar|consultar precio"
    r"|(?:preço:? )?sob consulta|(?:prezzo:? )?su richiesta|(?:prijs:? )?op aanvraag|(?:cena:? )?na zapytanie"
    r"|(?:цена:? )?по запросу|価格はお問い?合わ?せ\w*|要見積も?り?|[价價]格面[议議]|가격 ?문의)\W*",
    re.IGNORECASE,
).fullmatch
_OPENS_LABEL = re.compile(r"[(（][^)）]*$|[:：]\s*$").search
_REDUCTION = re.compile(
    rf"(?<![\d\w])[-−–] ?\d+(?:[.,]\d+)? ?%|% ?(?:off|引|オフ)|{'|'.join(_SAVING.split())}|\bsale\b|reduc|reduziert"
    r"|clearance|\bdeal\b|angebot\b|\bpromo|\bsold(?:es?|é)\b|\boferta\b|\bofferta\b|rebaj|aanbieding|\brea\b|tilbud"
    r"|セール|特[价價]|세일",
    re.IGNORECASE,
).search
_SUFFIX = re.compile(rf"\W*(?:off\b|{_PER} ?{_PERIOD})").match
_LAST_LABEL = re.compile(r"(?:\S+\s+)?\S+\s*[:：]\s*$")
_SUFFIX_CUES = ("unit", "each", "net", "gross", "payment")
_RANGE_WORD = re.compile(
    r"\s*(?:[-–—~〜～…]|to|through|bis|à|a|al|até|hasta|tot|till?|do|до|至|から)\s*:?\s*", re.IGNORECASE
).fullmatch
_PRICE_LABEL = re.compile(rf"\s*\D{{0,16}}(?:{'|'.join(_PRICE.split())})\D{{0,8}}", re.IGNORECASE).fullmatch
_NAMING_ATTRIBUTES = frozenset(
    [
        "class",
        "id",
        "itemprop",
        "data-testid",
        "data-test-id",
        "data-test",
        "data-qa",
        "data-price-type",
        "data-selenium",
    ]
)
_TAG_CUES = dict.fromkeys(HEADINGS, "heading") | dict.fromkeys(["header", "footer", "nav", "aside"], "frame")
_TAG_CUES |= {"ins": "now", "a": "link", "small": "small", "option": "option", "label": "option", "button": "button"}
_TAG_CUES |= {"b": "bold", "strong": "bold", "td": "cell", "li": "item", "dialog": "overlay"}


def markup_cues(element: Element) -> Cues:
    """What an element's tag, names and style say of the amounts in it."""
    naming, may_be_styled = _attributes_of_interest(tuple(element.attrs))
    if naming == ("class",):
        cues = _cues_of(element.tag, element.attr("class") or "")
    else:
        cues = _cues_of(element.tag, " ".join([element.attr(name) or "" for name in naming]))
        if "itemprop" in naming and element.attr("itemprop") in ("price", "lowPrice"):
            cues |= {"itemprop"}
    if may_be_styled and is_struck(element):
        cues |= {"struck"}
    return cues | {"hidden"} if may_be_styled and is_hidden(element) else cues


@lru_cache(maxsize=4096)
def _attributes_of_interest(names: tuple[str, ...]) -> tuple[tuple[str, ...], bool]:
    """Those that name the element, and whether any may strike or hide it."""
    naming = tuple(name for name in names if name in _NAMING_ATTRIBUTES)
    return naming, any(name in ("style", "hidden") or "strike" in name for name in names)


@lru_cache(maxsize=16384)
def _cues_of(tag: str, names: str) -> Cues:
    words = "|".join(name for name in map(class_words, names.split()) if " and " not in name)
    cues = {cue for cue, pattern in _IN_MARKUP if pattern.search(words)} if words else set()
    if re.search(r":(?:block|flex|inline|grid)|\bd-\w\w-(?!none)", names):  # hidden only on some screens
        cues.discard("hidden")
    if is_old_class(names):
        cues = cues - {"now"} | {"old"}
    if tag in STRUCK_TAGS or "line through" in words:
        cues.add("struck")
    return frozenset(cues | {_TAG_CUES[tag]} if tag in _TAG_CUES else cues)


@lru_cache(maxsize=8192)
def cues_before(label: str) -> Cues:
    """What the words in front of an amount say of it."""
    lower = label.lower().rpartition("%")[2]  # "Save 20%" is complete without the amount
    cues = {cue for cue, pattern in _BEFORE if pattern.search(lower)}
    if _ON_REQUEST(lower):
        cues.discard("price")
    if "delivery" in cues and _FREE(lower):  # so is "Free delivery", unless it goes on with "from"
        cues = {"threshold"} if cues & {"start", "threshold"} else cues - {"delivery"}
    if ends_with_old_price_label(label):
        cues.add("old")
    return frozenset(cues - {"price", "start", "now"} if cues & SIDE_KINDS - {"other"} else cues)


@lru_cache(maxsize=8192)
def cues_after(label: str) -> Cues:
    lower = label.lower()
    cues = {cue for cue, pattern in _AFTER if pattern.search(lower)}
    if _FREE(lower):
        cues.discard("delivery")
    return frozenset(cues - {"per"} if "each" in cues else cues)


def suffix_length(text: str) -> int:
    """How much of the text after an amount can only belong to that amount."""
    if opened := _OPENS_LABEL(text):  # as in "£10 (inc. VAT £12)", or "£10 inc. VAT: £12"
        text = text[: opened.start()] if opened[0][0] in "(（" else _LAST_LABEL.sub("", text)
    suffixes = (pattern.match(text.lower()) for cue, pattern in _AFTER if cue in _SUFFIX_CUES)
    return max((found.end() for found in (*suffixes, _SUFFIX(text.lower())) if found), default=0)


@lru_cache(maxsize=8192)
def is_price_on_request(text: str) -> bool:
    """Whether a text stands in the place of a price, as "Call for price" does."""
    return bool(_ON_REQUEST(" ".join(text.split())))


@lru_cache(maxsize=8192)
def speaks_of_reduction(text: str) -> bool:
    return bool(_REDUCTION(text))


def is_range_word(text: str) -> bool:
    return bool(_RANGE_WORD(text))


def is_price_label(text: str) -> bool:
    return bool(_PRICE_LABEL(text.rstrip()))
