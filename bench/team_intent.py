"""What the simulated team meant, kept apart from ids, and how the result measures up to it."""

import re
from collections import Counter, defaultdict

CITATION = re.compile(r"cite-(\d+) (T-\w{7})")


def ticket_of(card):
    """Which ticket this is, whatever its id and title have become."""
    return card.body.partition("\n")[0]


def comment_of(comment):
    return comment.body.partition(" ")[0]


class Intent:
    def __init__(self):
        self.counts = Counter()
        self._added = {"ticket-0"}
        self._deleted = set()
        self._citations = {}
        self._comments = {}
        self._blockers = defaultdict(set)
        self._listed = set()

    def add(self, n):
        self._added.add(f"ticket-{n}")
        return f"ticket-{n}"

    def cite(self, n, card):
        self._citations[str(n)] = ticket_of(card)
        return f"cite-{n} {card.id}"

    def say(self, n, card, target):
        self._comments[f"comment-{n}"] = (ticket_of(card), target and comment_of(target))
        return f"comment-{n}"

    def block(self, card, blocker):
        self._blockers[ticket_of(card)].add(ticket_of(blocker))

    def delete(self, card):
        """Whether the ticket may go: the first stays, so that there is always one."""
        self._deleted.add(ticket_of(card))
        self._deleted.discard("ticket-0")
        return ticket_of(card) != "ticket-0"

    def was_listed(self, root, path, line):
        """dibs has pointed a person to this line: it is undecided, or its ticket is gone."""
        lines = (root / path).read_text().split("\n")
        self._listed.update(n for n, _ in CITATION.findall(lines[line - 1]))
        if "Blocked by" in lines[line - 1]:
            self._listed.update(line for line in lines if line.startswith("ticket-"))

    def faults(self, worktree):
        cards = [worktree.dibs.show(card.id) for card in worktree.dibs.list()]
        named = {card.id: ticket_of(card) for card in cards}
        present = Counter(named.values())
        return [
            *(f"{ticket} has {count} ids" for ticket, count in present.items() if count > 1),
            *(f"{ticket} is lost" for ticket in self._added - self._deleted - set(present)),
            *self._citation_faults(worktree, cards, named),
            *self._comment_faults(cards, present),
        ]

    def _citation_faults(self, worktree, cards, named):
        text = "\n".join(file.read_text() for file in worktree.path.rglob("*.md"))
        found = [(n, cited, {self._citations[n]}) for n, cited in CITATION.findall(text)]
        for card in cards:
            found += [
                (ticket_of(card), b, self._blockers[ticket_of(card)]) for b in card.blocked_by
            ]
        for key, cited, meant in found:
            if named.get(cited) in meant:
                self.counts["citations that name what was meant"] += 1
            elif cited not in named and meant & self._deleted:
                self.counts["citations of a deleted ticket, which name nothing"] += 1
            elif key in self._listed:
                self.counts["citations that were listed for a person to decide"] += 1
            else:
                yield f"citation {key} of {cited} names {named.get(cited)}, not {meant}"

    def _comment_faults(self, cards, present):
        found = [
            (comment_of(c), (ticket_of(card), c.re and comment_of(card.comments[c.re - 1])))
            for card in cards
            for c in card.comments
        ]
        self.counts["comments"] = len(found)
        places, copies = dict(found), Counter(name for name, _ in found)
        for name, (ticket, target) in self._comments.items():
            if name not in places and ticket in self._deleted:
                continue
            if places.get(name) != (ticket, target) or copies[name] != 1:
                yield f"{name} is {copies[name]} times at {places.get(name)}, not {ticket, target}"
