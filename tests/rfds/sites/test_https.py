"""Remote registers over real TLS, from a server on loopback with an authority of its own."""

import ssl

import pytest
import trustme

from tests.support.rfds import refusal, rfds, row_register, serving, start_site

REGISTER = row_register({2000: "theirs"}, site=2, name="labs")


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture
def trusted(authority, monkeypatch):
    with authority.cert_pem.tempfile() as path:
        monkeypatch.setenv("SSL_CERT_FILE", path)
        yield authority


def tls(authority, host="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(context)
    return context


def moved(request):
    request.send_response(301)
    request.send_header("Location", "/S.usda")
    request.end_headers()


def test_a_register_is_read_over_https_through_a_redirect(folder, trusted):
    start_site(folder, "Ours")
    with serving({"/old.usda": moved, "/S.usda": REGISTER}, tls(trusted)) as (address, asked):
        folder.write("dibs.toml", f'[rfds.sources.2]\nregister = "{address}/old.usda"\n')
        assert address.startswith("https://")
        assert [serial.slug for serial in rfds(folder).serials()] == ["ours", "theirs"]
    assert asked == ["/old.usda", "/S.usda"]


@pytest.mark.parametrize("fault", ["local issuer", "mismatch"])
def test_a_certificate_that_does_not_hold_is_refused(folder, trusted, fault):
    context = tls(trustme.CA()) if fault == "local issuer" else tls(trusted, "other.test")
    with serving({"/S.usda": REGISTER}, context) as (address, asked):
        message = refusal(folder, rfds(folder).serials, f"{address}/S.usda")
    assert (fault in message, asked) == (True, [])
