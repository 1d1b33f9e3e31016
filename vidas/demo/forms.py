"""The forms of some invented sites, to look at in the console."""

from __future__ import annotations

from collections.abc import Iterator

#: By URL: the button, then the fields. After a field's label may come its type or its options.
_FORMS = {
    "corner-books.example/login": "Log in, Email:email, Password:password, Remember me:checkbox",
    "corner-books.example/search": "Search, Title, Author, ISBN, Format:Any|Hardback|Paperback",
    "corner-books.example/newsletter": "Subscribe, First name, Email address:email",
    "quill-library.example/catalogue": "Search, Title words, Author name, Shelf mark, Year",
    "quill-library.example/account": "Sign in, Card number, Password:password",
    "quill-library.example/contact": "Send, Your name, Email:email, Subject, Message",
    "heron-air.example/book": (
        "Find flights, From, To, Departure date:date, Return date:date, Passengers:1|2|3|4, "
        "Class:Economy|Business"
    ),
    "heron-air.example/join": (
        "Create account, First name, Last name, Email address:email, Phone:tel, "
        "Password:password, Confirm password:password, I accept the terms:checkbox"
    ),
    "heron-air.example/login": "Sign in, Username, Password:password, Remember me:checkbox",
    "slow-rail.example/tickets": (
        "Find trains, From, To, Departure:date, Passengers:1|2|3, Railcard"
    ),
    "slow-rail.example/reset": "Reset my password, Email:email",
    "pousada-azul.example/reservas": "Pesquisar, Destino, Entrada:date, Saída:date, Hóspedes:1|2|3",
    "pousada-azul.example/entrar": "Entrar, E-mail:email, Senha:password",
    "loam-seeds.example/checkout": (
        "Place order, First name, Last name, Street address, City, Postcode, "
        "Country:Ireland|Portugal|Sweden, Phone number:tel, Reference"
    ),
    "loam-seeds.example/contact": "Send message, Name, Email:email, Phone:tel, Your message",
}


def pages() -> Iterator[tuple[str, str]]:
    """Yield each page's HTML and URL."""
    for url, description in _FORMS.items():
        button, *fields = description.split(", ")
        rows = "".join(_row(number, field) for number, field in enumerate(fields))
        path = url.partition("/")[2]
        form = f'<form method="post" action="/{path}">{rows}<button>{button}</button></form>'
        yield f"<!doctype html><html><body>{form}</body></html>", f"https://{url}"


def _row(number: int, field: str) -> str:
    label, _, kind = field.partition(":")
    names = f'id="f{number}" name="{label.lower().replace(" ", "_")}"'
    if "|" in kind:
        options = "".join(f"<option>{option}</option>" for option in kind.split("|"))
        control = f"<select {names}>{options}</select>"
    else:
        control = f'<input {names} type="{kind or "text"}">'
    return f'<p><label for="f{number}">{label}</label> {control}</p>'
