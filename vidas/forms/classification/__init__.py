"""Infers the types of forms and fields, from built-in rules and from typed examples."""
