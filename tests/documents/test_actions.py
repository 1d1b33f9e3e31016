"""Which links are taken to do something, by repairs and by vidas's own spiders alike."""

import pytest

from vidas.documents.actions import is_action
from vidas.documents.page import Hit, Page


def acts(href="/x", text="More", attributes=""):
    page = Page(f'<a href="{href}" {attributes}>{text}</a>', "http://shop.test/")
    return is_action(Hit(page.root.find(".//a"), page.resolve(href), "href"))


@pytest.mark.parametrize(
    "href",
    """
    /logout /log-out/ /users/sign_out /Account/LogOff /wp-login.php?action=logout /logout.php
    /index.php?route=account/logout /logout;jsessionid=1 /user-logout /item/3/delete
    /item/3?remove=1 /?do=remove_widget&id=3
    /deleteItem/3 /deleteitem /delete-widget/3 /delete-widget?id=3 /removeWidget.do /remove_widget/3
    /cancel-my-order /cart/remove?id=3 /cart/add?id=3 /?add-to-cart=3 /removefromcart /unsubscribe
    /konto/abmelden /artikel-l%C3%B6schen /loeschen/3 /deconnexion /se-d%C3%A9connecter
    /cerrar-sesion /sair /esci /uitloggen /wyloguj /usun/3 /выход /удалить/3 /ログアウト /退出登录
    /vote?id=1&_wpnonce=ab /vote?csrf_token=ab /vote?csrfmiddlewaretoken=ab /vote?sesskey=ab
    """.split(),  # noqa: SIM905
)
def test_a_url_with_a_command_is_an_action(href):
    assert acts(href)


@pytest.mark.parametrize(
    "href",
    """
    /product/noise-cancelling-headphones /product/pine-stain-remover /product/remover
    /book/cancel-culture /book/cancel-culture/123 /book/search-and-destroy?id=3 /book/destroyer
    /book/the-delete-key /book/ctrl-alt-delete /wiki/Cancel_culture /blog/remove_stains.html
    /blog/how-to-remove-stains /cancel-culture.php /cancelled /catalog-outlet /blog/outdoor
    /design-office /model/3 /search?q=delete /hotels?free_cancel=1 /item/3?token=ab /?annonce=3
    /flecken-entfernen /loeschenkohl /salir-de-fiesta /eliminar-manchas /eliminatorias /escidoc
    /выходные /削除された記事の一覧 /英国退出欧盟 /page#logout http://logout.shop.test/ http://[
    """.split(),  # noqa: SIM905
)
def test_a_word_in_a_slug_is_not(href):
    assert not acts(href)


@pytest.mark.parametrize(
    "text",
    [
        *("Log out", "SIGN OUT", "Log out (alice)", "Logout alice", "× Remove", "Delete Oak Lamp"),
        *("Delete my account", "Remove from cart", "Add to basket", "Cancel this order"),
        *("Abmelden", "Konto löschen", "In den Warenkorb", "Se déconnecter", "Supprimer l'article"),
        *("Cerrar sesión", "Eliminar mi cuenta", "Sair da conta", "Rimuovi dal carrello"),
        *("Account verwijderen", "Wyloguj się", "Usuń z koszyka", "Выйти из системы"),
        *("ログアウトする", "カートから削除", "退出登录", "取消訂單", "로그아웃", "회원탈퇴"),
        '<img src="bin.png" alt="Delete">',
    ],
)
def test_a_label_that_is_a_command_is_an_action(text):
    assert acts(text=text)


@pytest.mark.parametrize(
    "text",
    [
        *("Cancel Culture", "Stain Remover", "The Delete Key", "Search and Destroy", "Remove Rust"),
        *("Oak Log Outdoor", "Flecken entfernen", "Salir de fiesta", "Выход есть", "英国退出欧盟"),
        *("削除された記事", "Cancelled", "", "My account", "Add"),
    ],
)
def test_a_word_in_a_title_is_not(text):
    assert not acts(text=text)


def test_a_title_that_starts_with_a_verb_is_known_by_its_slug():
    assert not acts("/book/delete-key", "Delete Key")


@pytest.mark.parametrize(
    ("attributes", "does"),
    [
        ('data-method="post"', True),
        ('data-turbo-method="delete"', True),
        ('data-method="GET"', False),
        ('data-confirm="Sure?"', True),
        ('onclick="return confirm(1)"', True),
        ('title="Delete"', True),
        ('aria-label="Löschen"', True),
        ('title="Cancel Culture"', False),
    ],
)
def test_an_attribute_can_make_a_link_an_action(attributes, does):
    assert acts(attributes=attributes) is does
