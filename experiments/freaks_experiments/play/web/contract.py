"""The OpenAPI document, where FastAPI's own would say too little or the wrong thing."""

from typing import Any

from fastapi import FastAPI

from freaks_env.checks import MAX_SEED


def complete_document(app: FastAPI, *, needs_token: bool) -> None:
    """Has the app's document tell of the token, and give a seed's exact maximum."""
    generate = app.openapi

    def document() -> dict[str, Any]:
        found = generate()
        token = {"type": "http", "scheme": "bearer", "description": "Printed by a server that is not on loopback."}
        found["components"]["securitySchemes"] = {"token": token}
        found["security"] = [{"token": []}] if needs_token else [{}, {"token": []}]
        _restore_seed_limits(found)
        return found

    app.openapi = document  # type: ignore[method-assign]


def _restore_seed_limits(node: object) -> None:
    """FastAPI passes every bound through a float, which rounds this one up."""
    if isinstance(node, dict) and node.get("maximum") == float(MAX_SEED):
        node["maximum"] = MAX_SEED
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        _restore_seed_limits(child)
