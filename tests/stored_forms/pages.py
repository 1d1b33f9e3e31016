"""Small pages with forms, and what a store holds."""

import sqlalchemy as sa

from vidas.store.schema import metadata


def form(*labels, action="/go", inside="", method="post"):
    """A label may be a pair with the field's name."""
    fields = (
        label if isinstance(label, tuple) else (label, label.lower().replace(" ", "_"))
        for label in labels
    )
    rows = "".join(f'<p><label>{label} <input name="{name}"></label></p>' for label, name in fields)
    return f'<form action="{action}" method="{method}">{rows}{inside}<button>Send</button></form>'


def select(label, *options):
    listed = "".join(f"<option>{option}</option>" for option in options)
    return f"<p><label for=s>{label}</label> <select id=s name=s>{listed}</select></p>"


LOGIN = form("User name", inside='<label>Password <input type="password" name="password"></label>')
FLIGHTS = form(
    "Departure city",
    "Arrival city",
    "Departure date",
    inside=select("Cabin", "Economy", "Business"),
)
CONTACT = form("Your name", "Email address", "Subject", "Message")


def save(service, html, page="https://shop.example/"):
    return [
        (saved.id, saved.outcome)
        for saved in service.importer.add_html(f"<html><body>{html}</body></html>", page).forms
    ]


def rows(database):
    with database.reading() as connection:
        return {
            table.name: connection.execute(sa.select(table)).all()
            for table in metadata.sorted_tables
        }
