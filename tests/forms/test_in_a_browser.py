import random
from itertools import count

from vidas.forms import detect_forms

# Chromium ties a control to a misplaced form tag only in a document that has a window.
OWNERS = """pages => pages.map(html => {
    const page = document.querySelector("iframe").contentDocument;
    page.open(); page.write(html); page.close();
    const inputs = [...page.querySelectorAll("input")].filter(input => input.form);
    return Object.fromEntries(inputs.map(input => [input.name, input.form.id]));
})"""


def soup(seed):
    """A sound page of boxes and tables, with form tags strewn anywhere in it."""
    chance, numbers = random.Random(seed), count()

    def stray():
        return chance.choices(["", f"<form id=f{next(numbers)}>", "</form>"], [6, 1, 1])[0]

    def content(depth):
        kind = chance.choice(["input", "div", "table"]) if depth else "input"
        if kind == "input":
            return (
                f"{stray()}<input name=i{next(numbers)}"
                f"{chance.choice(['', '', '', ' form=f1'])}>{stray()}"
            )
        if kind == "div":
            return f"{stray()}<div>{content(depth - 1)}{content(depth - 1)}</div>"
        return (
            f"<table>{stray()}<tr><td>{content(depth - 1)}</td>"
            f"<td>{content(depth - 1)}</td></tr>{stray()}</table>"
        )

    return f"<!doctype html><body>{content(2)}{content(1)}"


def test_controls_in_tag_soup_get_the_forms_that_chromium_gives_them(browser):
    pages = [soup(seed) for seed in range(500)]
    window = browser.new_page()
    window.set_content("<iframe></iframe>")
    expected = window.evaluate(OWNERS, pages)
    found = [
        {
            control.name: form.id
            for form in detect_forms(html)
            if form.has_tag
            for control in form.controls
        }
        for html in pages
    ]
    wrong = [
        (html, one, other)
        for html, one, other in zip(pages, found, expected, strict=True)
        if one != other
    ]
    assert sum(map(bool, expected)) > len(pages) / 3
    # They can still differ after the end tag of a form inside a form, where the two parsers
    # close different elements.
    assert len(wrong) <= len(pages) // 100, wrong[0]
