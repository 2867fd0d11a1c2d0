"""The words, currencies and formats of the simulated shops."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from functools import cache

from babel.dates import format_timedelta
from babel.numbers import format_currency


@dataclass(frozen=True, eq=False)
class Language:
    tag: str
    currency: str
    step: Decimal  # the truth counts prices in these
    foreign: str  # the currency that the shop may switch to
    rate: Decimal
    things: str
    makes: str
    menu: str
    heading: str
    in_stock: str
    sold_out: str
    buy: str
    sale: str
    featured: str
    next: str
    previous: str
    count: str
    no_results: str
    empty: str  # the list really is empty
    outage: str  # it is not
    error: str
    captcha: str
    small_print: str

    def money(self, steps, foreign=False):
        """An amount and its currency."""
        amount = steps * self.step
        return ((amount * self.rate).quantize(Decimal("0.01")), self.foreign) if foreign else (amount, self.currency)

    def price(self, money):
        return _price(*money, self.tag)

    def ago(self, hours):
        return _ago(hours // 24, "day", self.tag) if hours >= 24 else _ago(hours, "hour", self.tag)


@cache
def _price(amount, currency, tag):
    return format_currency(amount, currency, locale=tag.replace("-", "_"))


@cache
def _ago(number, unit, tag):
    span, never = -timedelta(**{f"{unit}s": number}), 10**9  # never a larger unit
    return format_timedelta(span, unit, threshold=never, add_direction=True, locale=tag.replace("-", "_"))


LANGUAGES = [
    Language(
        "en-GB", "GBP", Decimal("0.25"), "EUR", Decimal("1.17"),
        things="Desk lamp|Teapot|Wool blanket|Wall clock|Bread knife|Fruit bowl|Doormat|Coat hook|Watering can",
        makes="Alder|Bexley|Corran|Dunmore|Elstow|Farley|Garrick",
        menu="Home|Kitchen|Garden|About us|Delivery|Returns|Contact|Basket",
        heading="Homeware", in_stock="In stock", sold_out="Sold out", buy="Add to basket", sale="Sale",
        featured="Our pick", next="Next", previous="Previous",
        count="Showing {}–{} of {} results", no_results="0 results",
        empty="There is nothing on these shelves at present.",
        outage="We are counting our stock. Do look in again later.",
        error="Something went wrong on our side.", captcha="Please confirm that you are a person.",
        small_print="Free delivery over £60. All prices include VAT.",
    ),
    Language(
        "de-DE", "EUR", Decimal("0.25"), "CHF", Decimal("0.94"),
        things="Tischleuchte|Teekanne|Wolldecke|Wanduhr|Brotmesser|Obstschale|Fußmatte|Kleiderhaken|Gießkanne",
        makes="Amrum|Borkum|Celle|Dessau|Erfurt|Fulda|Goslar",
        menu="Startseite|Küche|Garten|Über uns|Versand|Widerruf|Impressum|Warenkorb",
        heading="Wohnen", in_stock="Auf Lager", sold_out="Ausverkauft", buy="In den Warenkorb", sale="Angebot",
        featured="Unser Tipp", next="Weiter", previous="Zurück",
        count="{}–{} von {} Artikeln", no_results="0 Artikel",
        empty="In dieser Kategorie führen wir zurzeit nichts.",
        outage="Wir machen gerade Inventur und sind bald wieder für Sie da.",
        error="Da ist uns etwas schiefgegangen.", captcha="Bitte bestätigen Sie, dass Sie ein Mensch sind.",
        small_print="Versandkostenfrei ab 60 €. Alle Preise inkl. MwSt.",
    ),
    Language(
        "fr-FR", "EUR", Decimal("0.25"), "CHF", Decimal("0.94"),
        things="Lampe de bureau|Théière|Plaid en laine|Horloge|Couteau à pain|Corbeille|Paillasson|Patère|Arrosoir",
        makes="Albi|Bayeux|Colmar|Dinan|Évian|Figeac|Gordes",
        menu="Accueil|Cuisine|Jardin|Notre histoire|Livraison|Retours|Contact|Panier",
        heading="Maison", in_stock="En stock", sold_out="Rupture de stock", buy="Ajouter au panier", sale="Promo",
        featured="Coup de cœur", next="Suivant", previous="Précédent",
        count="Affichage de {}–{} sur {} résultats", no_results="0 résultat",
        empty="Ce rayon est vide pour le moment.",
        outage="Nous faisons l’inventaire. Revenez un peu plus tard.",
        error="Un incident est survenu.", captcha="Merci de prouver que vous n’êtes pas un robot.",
        small_print="Livraison offerte dès 60 €. Prix TTC.",
    ),
    Language(
        "es-ES", "EUR", Decimal("0.25"), "GBP", Decimal("0.86"),
        things="Lámpara de mesa|Tetera|Manta de lana|Reloj de pared|Cuchillo de pan|Frutero|Felpudo|Perchero|Regadera",
        makes="Ávila|Baeza|Cuenca|Denia|Elche|Frías|Gandía",
        menu="Inicio|Cocina|Jardín|Quiénes somos|Envíos|Devoluciones|Contacto|Carrito",
        heading="Hogar", in_stock="Disponible", sold_out="Agotado", buy="Añadir al carrito", sale="Oferta",
        featured="Destacado", next="Siguiente", previous="Anterior",
        count="Mostrando {}–{} de {} productos", no_results="0 productos",
        empty="Por ahora no queda nada en esta sección.",
        outage="Estamos haciendo inventario. Vuelve dentro de un rato.",
        error="Algo ha fallado.", captcha="Confirma que eres una persona.",
        small_print="Envío gratis a partir de 60 €. IVA incluido.",
    ),
    Language(
        "ru-RU", "RUB", Decimal(20), "EUR", Decimal("0.011"),
        things="Настольная лампа|Чайник|Шерстяной плед|Настенные часы|Нож для хлеба|Ваза|Коврик|Вешалка|Лейка",
        makes="Алтай|Байкал|Валдай|Двина|Енисей|Ладога|Онега",
        menu="Главная|Кухня|Сад|О нас|Доставка|Возврат|Контакты|Корзина",
        heading="Товары для дома", in_stock="В наличии", sold_out="Нет в наличии", buy="В корзину", sale="Скидка",
        featured="Советуем", next="Далее", previous="Назад",
        count="Показано {}–{} из {}", no_results="Найдено товаров: 0",
        empty="В этом разделе пока пусто.",
        outage="У нас переучёт. Загляните чуть позже.",
        error="Что-то пошло не так.", captcha="Подтвердите, что вы не робот.",
        small_print="Бесплатная доставка от 5000 ₽. Цены указаны с НДС.",
    ),
    Language(
        "ja-JP", "JPY", Decimal(50), "EUR", Decimal("0.006"),
        things="卓上ランプ|急須|ウール毛布|掛け時計|パン切り包丁|果物かご|玄関マット|壁掛けフック|じょうろ",
        makes="あおい|いぶき|かえで|こはる|さくら|つばき|なぎさ",
        menu="ホーム|キッチン|ガーデン|会社概要|配送について|返品について|お問い合わせ|カート",
        heading="生活雑貨", in_stock="在庫あり", sold_out="売り切れ", buy="カートに入れる", sale="セール",
        featured="おすすめ", next="次へ", previous="前へ",
        count="全{2}件中 {0}～{1}件を表示", no_results="全0件",
        empty="現在お取り扱いの商品はございません。",
        outage="ただいま棚卸し中です。しばらくしてからお越しください。",
        error="問題が発生しました。", captcha="ロボットではないことを確認してください。",
        small_print="8,000円以上で送料無料。価格はすべて税込です。",
    ),
]  # fmt: skip
