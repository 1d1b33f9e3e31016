"""The forms of some invented sites, to look at in the console."""

from __future__ import annotations

from collections.abc import Iterator

#: By address: the button, then the fields. A field is its label and an input's type, or its label and its options.
_FORMS: dict[str, tuple[str, ...]] = {
    "corner-books.example/login": (
        "Log in",
        "Email:email",
        "Password:password",
        "Remember me:checkbox",
    ),
    "corner-books.example/search": (
        "Search",
        "Title",
        "Author",
        "ISBN",
        "Format:Any|Hardback|Paperback",
    ),
    "corner-books.example/newsletter": ("Subscribe", "First name", "Email address:email"),
    "quill-library.example/catalogue": (
        "Search",
        "Title words",
        "Author name",
        "Shelf mark",
        "Year",
    ),
    "quill-library.example/account": ("Sign in", "Card number", "Password:password"),
    "quill-library.example/contact": ("Send", "Your name", "Email:email", "Subject", "Message"),
    "heron-air.example/book": (
        *("Find flights", "From", "To", "Departure date:date", "Return date:date"),
        *("Passengers:1|2|3|4", "Class:Economy|Business"),
    ),
    "heron-air.example/join": (
        *("Create account", "First name", "Last name", "Email address:email", "Phone:tel"),
        *("Password:password", "Confirm password:password", "I accept the terms:checkbox"),
    ),
    "heron-air.example/login": ("Sign in", "Username", "Password:password", "Remember me:checkbox"),
    "slow-rail.example/tickets": (
        "Find trains",
        "From",
        "To",
        "Departure:date",
        "Passengers:1|2|3",
        "Railcard",
    ),
    "slow-rail.example/reset": ("Reset my password", "Email:email"),
    "pousada-azul.example/reservas": (
        "Pesquisar",
        "Destino",
        "Entrada:date",
        "Saída:date",
        "Hóspedes:1|2|3",
    ),
    "pousada-azul.example/entrar": ("Entrar", "E-mail:email", "Senha:password"),
    "loam-seeds.example/checkout": (
        *("Place order", "First name", "Last name", "Street address", "City", "Postcode"),
        *("Country:Ireland|Portugal|Sweden", "Phone number:tel", "Reference"),
    ),
    "loam-seeds.example/contact": (
        "Send message",
        "Name",
        "Email:email",
        "Phone:tel",
        "Your message",
    ),
}


def pages() -> Iterator[tuple[str, str]]:
    """Each page's HTML and address."""
    for address, (button, *fields) in _FORMS.items():
        rows = "".join(
            _row(number, *field.partition(":")[::2]) for number, field in enumerate(fields)
        )
        form = f'<form method="post" action="/{address.partition("/")[2]}">{rows}<button>{button}</button></form>'
        yield f"<!doctype html><html><body>{form}</body></html>", f"https://{address}"


def _row(number: int, label: str, kind: str) -> str:
    names = f'id="f{number}" name="{label.lower().replace(" ", "_")}"'
    options = "".join(f"<option>{option}</option>" for option in kind.split("|"))
    control = (
        f"<select {names}>{options}</select>"
        if "|" in kind
        else f'<input {names} type="{kind or "text"}">'
    )
    return f'<p><label for="f{number}">{label}</label> {control}</p>'
