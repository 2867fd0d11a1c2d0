"""Shops and saved searches."""

from decimal import Decimal
from typing import Any

from ninja import Query, Router, Status
from pydantic import BaseModel, Field

from pagelog.service.web import shops
from pagelog.service.web.api.schemas import Line, Name, Paging, ResultPage, StrictInput, WrapperText
from pagelog.service.web.api.watches import WatchOut, WatchSettings
from pagelog.service.web.authenticated_request import AuthenticatedRequest
from pagelog.service.web.models import Shop

router = Router()


class ShopEdit(StrictInput):
    name: Name | None = None
    public: bool | None = None


class NewShop(StrictInput):
    name: Name
    url: Line = Field(description="With {query} where the keywords belong.")
    example: Line = Field(description="Keywords that find something, to try the wrapper on.")
    public: bool = False
    wrapper: WrapperText | None = None
    key: list[Line] | None = None


class ShopOut(BaseModel):
    id: int
    name: str
    url: str
    public: bool
    own: bool


class NewSearch(WatchSettings):
    query: Line
    most: Decimal | None = Field(None, ge=0, max_digits=15, description="The highest price to be told of.")
    targets: list[Line] | None = None


class SearchOut(BaseModel):
    query: str
    watch: int


def _shop(request: AuthenticatedRequest, shop: Shop) -> ShopOut:
    return ShopOut(id=shop.pk, name=shop.name, url=shop.url, public=shop.public, own=shop.owner_id == request.user.pk)


@router.get("/shops", response=ResultPage[ShopOut])
def list_shops(request: AuthenticatedRequest, paging: Query[Paging]) -> Any:
    return paging.of(shops.visible(request), lambda shop: _shop(request, shop))


@router.post("/shops", response={201: ShopOut})
def add_shop(request: AuthenticatedRequest, new: NewShop) -> Any:
    return Status(201, _shop(request, shops.define(request, **new.given())))


@router.patch("/shops/{int:shop}", response=ShopOut)
def edit_shop(request: AuthenticatedRequest, shop: int, edit: ShopEdit) -> Any:
    return _shop(request, shops.edit(request, shops.one(request, shop), **edit.given()))


@router.delete("/shops/{int:shop}", response={204: None})
def remove_shop(request: AuthenticatedRequest, shop: int) -> None:
    shops.edit(request, shops.one(request, shop), removed=True)


@router.get("/shops/{int:shop}/searches", response=ResultPage[SearchOut])
def list_searches(request: AuthenticatedRequest, shop: int, paging: Query[Paging]) -> Any:
    """The caller's own."""
    searches = shops.own_searches(request).filter(shop=shops.one(request, shop))
    return paging.of(searches, lambda search: SearchOut(query=search.query, watch=search.watch_id))


@router.post("/shops/{int:shop}/searches", response={201: WatchOut})
def add_search(request: AuthenticatedRequest, shop: int, new: NewSearch) -> Any:
    return Status(201, WatchOut.of(shops.search(request, shops.one(request, shop), **new.given())))
