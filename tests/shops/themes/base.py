"""What every theme has."""

from abc import ABC, abstractmethod


class Theme(ABC):
    currency: str
    list_path: str
    keeps_price: bool  # whether a sold-out product still shows its price

    @abstractmethod
    def path(self, product): ...

    @abstractmethod
    def list_page(self, products, origin): ...

    @abstractmethod
    def product_page(self, product, related, origin): ...

    def title(self, product):
        return product.name

    def shown_price(self, product):
        return product.price if product.in_stock or self.keeps_price else None

    def pages(self, products, origin):
        """The whole shop, by path. `origin` is its scheme and host."""
        pages = {self.list_path: self.list_page(products, origin)}
        for product in products:
            related = [other for other in products if other is not product][:4]
            pages[self.path(product)] = self.product_page(product, related, origin)
        return pages


def decimal(cents):
    """An amount as machines write it."""
    return f"{cents // 100}.{cents % 100:02}"


def english(cents):
    return f"{cents // 100:,}.{cents % 100:02}"


def each(render, things):
    return "\n".join(map(render, things))
