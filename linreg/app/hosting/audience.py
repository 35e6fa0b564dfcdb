"""Who can reach this server, which decides its limits."""

import ipaddress
from collections.abc import Iterable
from urllib.parse import urlsplit

import streamlit as st

from linreg import limits
from linreg.app import internals

_is_shared = False


def is_private(address: str | None, hosts: Iterable[str]) -> bool:
    """Whether it listens on loopback and has no other name, as it would have behind a proxy."""
    return bool(address) and all(map(_is_loopback, [str(address), *hosts]))


def _is_loopback(host: str) -> bool:
    try:
        name = host if host == "::1" else urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False


def is_shared() -> bool:
    return _is_shared


def fit_limits_to_audience() -> None:
    """Once anyone has come from elsewhere, the server counts as shared for good."""
    global _is_shared
    headers = st.context.headers
    hosts = [*st.get_option("server.allowedHosts"), *filter(None, [headers.get("Host")])]
    is_proxied = "X-Forwarded-For" in headers or "Forwarded" in headers
    _is_shared = _is_shared or is_proxied or not is_private(st.get_option("server.address"), hosts)
    configured = internals.configured_upload_size()
    limits.read_settings(_is_shared, configured)
    if not configured:
        internals.set_upload_size(limits.MAX_MEGABYTES)
