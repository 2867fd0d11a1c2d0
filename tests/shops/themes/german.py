"""A German shop: "statt" before the price, unit prices, instalments and delivery thresholds. It declares nothing."""

from tests.shops.themes.base import Theme, each


def euros(cents):
    return f"{cents // 100:,}".replace(",", ".") + f",{cents % 100:02}&nbsp;€"


def price(product):
    if product.old_price:
        return f"""<div class="preis preis--aktion"><span class="hinweis">statt {euros(product.old_price)}</span>
<strong class="rot">nur {euros(product.price)}*</strong>
<span class="hinweis">Sie sparen {euros(product.saving)} ({product.percent_off}&nbsp;%)</span></div>"""
    if product.max_price:
        return f'<div class="preis preis--staffel">ab <strong>{euros(product.price)}*</strong></div>'
    return f'<div class="preis"><span class="betrag">{euros(product.price)}*</span></div>'


def small_print(product):
    grams = 250 * (product.number % 3 + 1)
    unit = f'<div class="inhalt">Inhalt: {grams} g ({euros(product.price * 1000 // grams)}* / 1 kg)</div>'
    instalments = f'<div class="raten">oder 12 Raten à {euros(product.price // 12)} mtl.</div>'
    return unit * (product.number % 2 == 0) + instalments * (product.price >= 10000)


def delivery(product):
    if product.in_stock:
        return '<div class="lieferstatus gruen">Sofort lieferbar, Lieferzeit 1–3 Werktage</div>'
    return '<div class="lieferstatus grau">Derzeit nicht lieferbar</div>'


class GermanTheme(Theme):
    currency, list_path, keeps_price = "EUR", "/ausruestung/", True

    def path(self, product):
        return f"/ausruestung/{product.number}/{product.german_name.lower().replace(' ', '-')}"

    def title(self, product):
        return product.german_name

    def card(self, product):
        flag = f'<span class="stoerer">-{product.percent_off}%</span>' if product.old_price else ""
        return f"""<div class="col-6 col-lg-3"><div class="artikel-box">{flag}
<a href="{self.path(product)}" class="artikel-bild"><img src="/media/{product.number}_280.jpg" alt=""></a>
<a href="{self.path(product)}" class="artikel-name" title="{product.german_name}">{product.german_name}</a>
{price(product)}{small_print(product)}{delivery(product)}
<a href="{self.path(product)}" class="btn btn-light">Details</a></div></div>"""

    def list_page(self, products, origin):
        content = f"""<h1>Ausrüstung</h1><p>Alles für Berg und Zeltplatz, schon ab 5&nbsp;€.</p>
<div class="row artikel-liste">{each(self.card, products)}</div>"""
        return self.frame("Ausrüstung", content)

    def product_page(self, product, related, origin):
        names = {"Regular": "Normal", "Large": "Groß"}
        options = each(lambda size: f"<option>{names[size[0]]} – {euros(size[1])}</option>", product.sizes)
        sizes = options and f'<label>Größe <select name="groesse">{options}</select></label>'
        buy = f'<form method="post">{sizes}<button class="btn btn-kaufen">In den Warenkorb</button></form>'
        notify = (
            '<form method="post"><input type="email" name="mail"><button class="btn">Benachrichtigen</button></form>'
        )
        content = f"""<div class="row artikel-detail"><div class="col-lg-7">
<img src="/media/{product.number}_900.jpg" alt="{product.german_name}"></div>
<div class="col-lg-5"><h1>{product.german_name}</h1>{price(product)}{small_print(product)}
<p class="steuer">inkl. 19&nbsp;% MwSt., zzgl. <a href="/versand">4,95&nbsp;€ Versand</a></p>
{delivery(product)}{buy if product.in_stock else notify}
<dl><dt>Artikel-Nr.:</dt><dd>{product.sku}</dd><dt>Hersteller:</dt><dd>Almwerk</dd></dl></div></div>
<h2>Beschreibung</h2><p>Robust verarbeitet und auf langen Touren in den Alpen erprobt.</p>
<h2>Kunden kauften auch</h2><div class="row artikel-liste">{each(self.card, related)}</div>"""
        return self.frame(product.german_name, content)

    def frame(self, title, content):
        names = ("Bekleidung", "Schuhe", "Klettern", "Zelten", "Angebote")
        menu = each(lambda name: f'<a class="nav-link" href="/{name.lower()}/">{name}</a>', names)
        return f"""<!DOCTYPE html><html lang="de-DE"><head><meta charset="utf-8">
<title>{title} günstig kaufen | Bergkontor</title></head><body>
<ul class="vorteile"><li>Versandkostenfrei ab 49,00&nbsp;€</li><li>30 Tage Rückgabe</li><li>Kauf auf Rechnung</li></ul>
<div class="kopf"><a href="/" class="logo">Bergkontor</a><a href="/warenkorb">Warenkorb 0,00&nbsp;€*</a></div>
<div class="nav">{menu}</div><div class="container">{content}</div>
<div class="fuss"><a href="/impressum">Impressum</a> <a href="/agb">AGB</a> <a href="/datenschutz">Datenschutz</a>
<p>* Alle Preise inkl. gesetzlicher Mehrwertsteuer, zzgl. Versandkosten</p></div></body></html>"""
