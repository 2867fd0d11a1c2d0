PAGE_TITLE={"any":-1,"h1":2,"like_window":3,"like_declared":3}
CARD_TITLE={}
SKU={}
PAGE_SOLD_OUT={}
CARD_SOLD_OUT={}
PRODUCT_PAGE={}
