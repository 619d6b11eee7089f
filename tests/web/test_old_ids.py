from tests.support.tickets import put_ticket


def test_the_server_finds_a_ticket_by_its_old_id(api, work):
    put_ticket(work, "0000009", "Moved in", Imported_from="BACK-222")
    assert [each["label"] for each in api.ok("GET", "/ui/all/find?q=back-222")] == ["T-0000009"]
    assert len(api.ok("GET", "/ui/tickets/search?q=BACK-222")) == 1
