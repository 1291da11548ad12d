"""Causality methods. Each module here that defines a named ``Method`` is offered everywhere."""

import importlib
import pkgutil
from functools import cache

from causaldash.core.errors import InputError
from causaldash.methods.base import Method


@cache
def available_methods() -> dict[str, type[Method]]:
    found = {}
    for module in pkgutil.iter_modules(__path__):
        for member in vars(importlib.import_module(f"{__name__}.{module.name}")).values():
            if isinstance(member, type) and issubclass(member, Method) and "name" in vars(member):
                found[member.name] = member
    return found


def method_named(name: str) -> type[Method]:
    methods = available_methods()
    if name not in methods:
        raise InputError(f'There is no method "{name}". Choose from: {", ".join(methods)}.')
    return methods[name]
