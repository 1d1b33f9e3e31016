"""Recognising a link that does something when it is followed, such as logging out or deleting.

A command is one of the verbs below, alone or with words such as "my account". A verb among other
words, as in "Cancel Culture" or ``/how-to-remove-stains``, belongs to a title.
"""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise
from urllib.parse import parse_qsl, unquote, urlsplit

from vidas.documents.page import Hit, normalize_text, whole_text

#: Verbs with which a title seldom starts. A space in a phrase is optional.
_CLEAR_VERBS = """
    log out, log off, log me out, sign out, sign off, sign me out, delete, unsubscribe,
    abmelden, ausloggen, déconnexion, déconnecter, cerrar sesión, cerrar la sesión, uitloggen,
    afmelden, wyloguj, wylogowanie, usuń, удалить, отписаться, logga ut, logg ut, log ud,
    kirjaudu ulos, odhlásit, çıkış yap, oturumu kapat
"""
_OTHER_VERBS = """
    remove, destroy, cancel, deactivate, empty cart, clear cart, cart add, basket add, cart clear,
    add to cart, add to basket, add to bag, add to wishlist,
    abmeldung, löschen, loeschen, entfernen, stornieren, kündigen, abbestellen, in den warenkorb,
    supprimer, effacer, retirer, annuler, désabonner, désinscrire, désinscription,
    ajouter au panier,
    salir, desconectar, eliminar, borrar, quitar, cancelar, darse de baja, añadir al carrito,
    agregar al carrito, añadir a la cesta,
    sair, terminar sessão, encerrar sessão, excluir, apagar, remover item, remover do carrinho,
    descadastrar, adicionar ao carrinho,
    esci, disconnetti, elimina, cancella, rimuovi, annulla, disiscriviti, aggiungi al carrello,
    verwijder, verwijderen, annuleren, opzeggen, uitschrijven, in winkelwagen,
    toevoegen aan winkelwagen,
    skasuj, anuluj, wypisz, dodaj do koszyka,
    выход, выйти, отменить, в корзину, добавить в корзину, вийти, видалити,
    ログアウト, サインアウト, 削除, 退会, 解約, キャンセル, 配信停止, カートに入れる, カートに追加,
    退出, 登出, 注销, 註銷, 删除, 刪除, 移除, 取消, 退订, 退訂, 加入购物车, 加入購物車,
    로그아웃, 삭제, 탈퇴, 취소, 장바구니 담기
"""
#: What a command acts on. These may be joined to the verb, as in ``deleteitem`` or 退出登录.
_OBJECTS = """
    account, profile, user, member, customer, session, item, items, product, order, cart, basket,
    wishlist, favorite, favorites, favourite, favourites, list, post, comment, message, entry,
    record, row, file, photo, image, address, booking, reservation, subscription, newsletter,
    all, from, selected, confirm, action, ajax,
    konto, benutzer, artikel, eintrag, beitrag, kommentar, bestellung, warenkorb, abo,
    compte, article, produit, commande, commentaire, panier, abonnement,
    cuenta, usuario, artículo, producto, pedido, comentario, carrito, suscripción,
    conta, produto, carrinho, assinatura,
    articolo, prodotto, ordine, commento, carrello, iscrizione,
    bericht, bestelling, winkelwagen,
    konta, produkt, zamówienie, komentarz, koszyka,
    аккаунт, аккаунта, профиль, системы, товар, заказ, комментарий, корзины, рассылки,
    アカウント, 商品, 注文, 予約, 投稿, カート, から, を, する, します,
    登录, 登錄, 登入, 账号, 账户, 帳號, 帳戶, 订单, 訂單, 订阅, 訂閱, 评论, 安全,
    계정, 회원, 주문, 하기
"""
_SMALL_WORDS = """
    my, your, this, the, me, of, now, here, do, mein, meine, diesen, aus, dem, vom, jetzt,
    se, mon, ma, ce, cet, le, la, l, du, de, mi, el, del, este, meu, minha, da, o, il, mio, dal,
    mijn, dit, uit, się, z, moje, мой, из, от
"""
#: Parameters whose values are what somebody looked for.
_SEARCHES = frozenset({"q", "s", "query", "search", "keyword", "keywords", "tag", "term"})
#: A link needs a token against forgery only if following it does something.
_FORGERY_TOKEN = re.compile(
    r"\b(?:(?:wp)?nonce|[cx]srf\w*|sesskey|form key|authenticity token|verification token)\b"
)
_SCRIPT = re.compile(r"\.(?:php\d?|aspx?|ashx|jsp|cgi|cfm|do|action)$", re.IGNORECASE)
_EXTENSION = re.compile(r"\.[a-z]{2,6}\d?$", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[a-z]+(?:_[a-z]+)+|[A-Za-z][a-z]+(?:[A-Z][a-z]+)+")
_LONGEST_COMMAND = 60
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method")
_CONFIRM_ATTRIBUTES = ("data-confirm", "data-turbo-confirm")


def _words(text: str) -> str:
    """Return the words of `text`, in lower case and without accents, with a space between them."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    letters = unicodedata.normalize("NFKD", spaced.casefold())
    unaccented = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(re.findall(r"[^\W\d_]+", unaccented))


def _any_of(phrases: str) -> str:
    patterns = {_words(phrase).replace(" ", " ?") for phrase in phrases.split(",")}
    return f"(?:{'|'.join(sorted(patterns))})"


_VERB = _any_of(f"{_CLEAR_VERBS},{_OTHER_VERBS}")
_OBJECT, _SMALL = _any_of(_OBJECTS), _any_of(_SMALL_WORDS)
_COMMAND = re.compile(f"(?:{_OBJECT} ?|{_SMALL} )*{_VERB}(?: ?{_OBJECT}| {_SMALL})*")
_VERB_AND_ANY_OBJECT = re.compile(rf"{_VERB}(?: \w+){{1,2}}|(?:\w+ ){{1,2}}{_VERB}")
_CLEAR_VERB_FIRST = re.compile(rf"{_any_of(_CLEAR_VERBS)}(?: \w+){{1,2}}")


def _is_command(name: str, signs_of_code: int = 0) -> bool:
    """Return whether `name` is a command.

    The more it looks like a program's name for something, and so unlike a title, the freer the
    words beside the verb may be.
    """
    if len(name) > _LONGEST_COMMAND:
        return False
    patterns = (_COMMAND, _CLEAR_VERB_FIRST, _VERB_AND_ANY_OBJECT)[: signs_of_code + 1]
    words = _words(name)
    return any(pattern.fullmatch(words) for pattern in patterns)


def is_action_url(url: str) -> bool:
    """Return whether a step of the URL's path, or one of its parameters, is a command.

    >>> is_action_url("/cart/remove?id=3"), is_action_url("/blog/remove-stains")
    (True, False)
    """
    try:
        split = urlsplit(url)
    except ValueError:
        return False
    parameters = parse_qsl(split.query, keep_blank_values=True)
    has_id = any(_words(name).split()[-1:] == ["id"] for name, _ in parameters)
    for name, value in parameters:
        if _is_command(name, signs_of_code=1) or _FORGERY_TOKEN.search(_words(name)):
            return True
        if name.lower() not in _SEARCHES and _has_command(value, has_id=has_id):
            return True
    return _has_command(unquote(split.path), has_id=has_id)


def _has_command(path: str, *, has_id: bool) -> bool:
    steps = [step for step in re.split(r"[/;:!]", path) if step]
    for step, following in pairwise([*steps, ""]):
        name = _EXTENSION.sub("", step)
        takes_id = following.isdecimal() if following else has_id
        signs = (takes_id, _SCRIPT.search(step), _IDENTIFIER.fullmatch(name))
        # A phrase may span two steps, as in /cart/add.
        if _is_command(name, sum(map(bool, signs))) or _is_command(f"{step} {following}"):
            return True
    return False


def _is_action_label(label: str, url: str) -> bool:
    """Return whether the text of a link to `url` is a command."""
    label = re.sub(r"\([^()]*\)$", "", label)  # As in "Log out (alice)".
    if len(label) > _LONGEST_COMMAND:
        return False
    # "Delete Oak Lamp" is a command, unless the URL repeats it, as a slug does a title.
    is_slug = _words(label) in _words(unquote(url))
    return _is_command(label, signs_of_code=0 if is_slug else 1)


def is_action(link: Hit) -> bool:
    """Return whether following the link would log out, delete, buy or the like."""
    element = link.element
    labels = [whole_text(element), element.get("title", ""), element.get("aria-label", "")]
    labels += [image.get("alt", "") for image in element.findall("img")]
    return (
        is_action_url(link.value)
        or any(_is_action_label(normalize_text(label), link.value) for label in labels)
        or any(element.get(name, "get").lower() != "get" for name in _METHOD_ATTRIBUTES)
        or any(element.get(name) is not None for name in _CONFIRM_ATTRIBUTES)
        or "confirm(" in element.get("onclick", "")
    )
