"""The library's one entry point. Its methods are the commands, name for name.

What needs git, RFDs or more than one card's file is imported when it is first used.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, overload

from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.core.later import Later
from dibs.model.board import Patch, Place
from dibs.model.card import Card, Claim, FullCard, Listing
from dibs.model.columns import ACTIVE, CLOSED, OPEN
from dibs.model.query import Query, Texts, parse_query, several
from dibs.workspace.cards import Cards
from dibs.workspace.stores import Stores
from dibs.workspace.team.missing import says_where

if TYPE_CHECKING:
    from dibs.model import agenda as agendas
    from dibs.model import arguments as field_arguments
    from dibs.model import quick as quick_adds
    from dibs.workspace import (
        batch,
        check,
        many,
        mentions,
        migrate,
        overview,
        resolving,
        results,
        week,
    )
    from dibs.workspace import prime as briefing
    from dibs.workspace import projects as vault_library
    from dibs.workspace import promote as promoting
    from dibs.workspace import rfds as rfd_library
    from dibs.workspace.clashes import refresh
    from dibs.workspace.planning import cautions, family, filters
    from dibs.workspace.planning import graph as graphs
    from dibs.workspace.setup import run as setup
    from dibs.workspace.team import all_branches as lines
    from dibs.workspace.team import events, history, log
    from dibs.workspace.team import next as next_card
    from dibs.workspace.team import status as standup
else:
    batch = Later("dibs.workspace.batch")
    field_arguments = Later("dibs.model.arguments")
    many = Later("dibs.workspace.many")
    agendas = Later("dibs.model.agenda")
    cautions = Later("dibs.workspace.planning.cautions")
    briefing = Later("dibs.workspace.prime")
    check = Later("dibs.workspace.check")
    events = Later("dibs.workspace.team.events")
    family = Later("dibs.workspace.planning.family")
    filters = Later("dibs.workspace.planning.filters")
    graphs = Later("dibs.workspace.planning.graph")
    history = Later("dibs.workspace.team.history")
    lines = Later("dibs.workspace.team.all_branches")
    log = Later("dibs.workspace.team.log")
    mentions = Later("dibs.workspace.mentions")
    migrate = Later("dibs.workspace.migrate")
    next_card = Later("dibs.workspace.team.next")
    overview = Later("dibs.workspace.overview")
    promoting = Later("dibs.workspace.promote")
    quick_adds = Later("dibs.model.quick")
    refresh = Later("dibs.workspace.clashes.refresh")
    resolving = Later("dibs.workspace.resolving")
    results = Later("dibs.workspace.results")
    rfd_library = Later("dibs.workspace.rfds")
    standup = Later("dibs.workspace.team.status")
    setup = Later("dibs.workspace.setup.run")
    vault_library = Later("dibs.workspace.projects")
    week = Later("dibs.workspace.week")


Ids = list[str] | tuple[str, ...]


class Workspace:
    """The tickets, vault and RFDs of one project. Get one from `dibs.open`."""

    def __init__(self, stores: Stores, project: str | None = None) -> None:
        self._stores = stores
        self._project = project
        self._cards = Cards(stores, project)

    def project(self, name: str | None) -> Workspace:
        """The same workspace, with card commands acting on one project, as `-p` does."""
        return Workspace(self._stores, name)

    @property
    def rfds(self) -> rfd_library.Rfds:
        return rfd_library.Rfds(self._stores)

    @property
    def vault(self) -> vault_library.Projects:
        return vault_library.Projects(self._stores, self._project)

    def locked(self) -> AbstractContextManager[None]:
        """Keep other threads and processes of dibs from writing cards until the block ends."""
        return self._stores.home_of(self._project).lock()

    @says_where
    def add(
        self,
        title: str,
        *,
        body: str | None = None,
        kind: str | None = None,
        status: str | None = None,
        author: str | None = None,
        tags: Texts = (),
        blocked_by: Texts | None = None,
        implements: str | None = None,
        priority: str | None = None,
        due: str | None = None,
        plan: str | None = None,
        repeat: str | None = None,
        parent: str | None = None,
        assignees: Texts | None = None,
        resolution: str | None = None,
        duplicate_of: str | None = None,
        fields: Mapping[str, Any] | None = None,
        id: str | None = None,
        quick: bool = False,
    ) -> FullCard:
        """Make a card. `fields` sets any other keys, and only a task can be given an `id`.

        `quick` takes tags, a priority and days out of the title, as `understand` does.
        """
        named = field_arguments.named_fields(
            kind=kind,
            author=author,
            blocked_by=blocked_by,
            implements=implements,
            priority=priority,
            due=due,
            plan=plan,
        )
        planning = _given(
            parent=parent, assignees=assignees, resolution=resolution, duplicate_of=duplicate_of
        )
        changes = {**(fields or {}), **named}
        patch = Patch(title, body, status, several(tags), (), changes, planning=planning)
        patch = patch._replace(repeat=repeat)
        cards = self._cards
        if quick:
            cards = Cards(self._stores, self._project or self._stores.default_project)
            patch = week.with_quick_title(patch)
        card = cards.create(patch, id)
        # Nothing waits on a new card but its parent, so without one it is on no circle.
        return self._cautioned([card], patch)[0] if card.parent and card.blocked else card

    def add_all(self, lines: Iterable[Mapping[str, Any] | None]) -> tuple[FullCard, ...]:
        """Make a card of each line, or none. The keys are those of MCP's `ticket_create`, and a
        line's `ref` names it for the `parent` and `blocked_by` of others. None is a blank line.
        """
        numbered = {n: line for n, line in enumerate(lines, 1) if line is not None}
        cards = batch.add_all(self._cards, numbered)
        is_tied = any(card.parent and card.blocked for card in cards)
        return self._cautioned(cards, Patch(planning={"parent": None})) if is_tied else cards

    def understand(self, line: str) -> quick_adds.QuickAdd:
        """What a quick add would make of a line. Nothing is written."""
        return quick_adds.understand(line, clock.today())

    def agenda(
        self,
        span: str = "today",
        *,
        kind: Texts = (),
        tags: Texts = (),
        where: Mapping[str, Texts] | None = None,
        priority: Texts = (),
    ) -> agendas.Agenda:
        """What is late, due and planned in every project and the tickets.

        `span` is `today`, `tomorrow`, `week` or `month`.
        """
        query = parse_query(kind=kind, tags=tags, where=where, priority=priority)
        return week.agenda(self._cards, span, query)

    @says_where
    def list(
        self,
        *,
        status: Texts = (),
        kind: Texts = (),
        tags: Texts = (),
        where: Mapping[str, Texts] | None = None,
        priority: Texts = (),
        parent: str | None = None,
        assignees: Texts = (),
        due_before: str | None = None,
        due_after: str | None = None,
        sort: Texts = (),
        open: bool = False,
        ready: bool = False,
        closed_since: str | None = None,
        limit: int | None = None,
        base: str | None = None,
        all_branches: bool = False,
        fetch: bool = False,
    ) -> Listing:
        """Cards in board order, or by `sort`. Unreadable files are in the listing's `problems`."""
        query = parse_query(
            status=status,
            kind=kind,
            tags=tags,
            where=where,
            priority=priority,
            due_before=due_before,
            due_after=due_after,
            sort=sort,
            open=open,
            limit=limit,
            closed_since=closed_since,
        )
        cards = self._reading(all_branches, fetch, base)
        return cards.find(_narrowed(cards, query, parent, assignees), ready=ready, base=base)

    @says_where
    def search(
        self,
        words: Texts,
        *,
        status: Texts = (),
        kind: Texts = (),
        tags: Texts = (),
        where: Mapping[str, Texts] | None = None,
        priority: Texts = (),
        parent: str | None = None,
        assignees: Texts = (),
        due_before: str | None = None,
        due_after: str | None = None,
        sort: Texts = (),
        open: bool = False,
        ready: bool = False,
        closed_since: str | None = None,
        limit: int | None = None,
        base: str | None = None,
        all_branches: bool = False,
        fetch: bool = False,
    ) -> Listing:
        """Cards that hold all the words in their title, tags, text or comments, in any case."""
        query = parse_query(
            words,
            status=status,
            kind=kind,
            tags=tags,
            where=where,
            priority=priority,
            due_before=due_before,
            due_after=due_after,
            sort=sort,
            open=open,
            limit=limit,
            closed_since=closed_since,
        )
        if not query.words:
            raise InvalidInputError("there are no words to search for", "list them all: dibs list")
        cards = self._reading(all_branches, fetch, base)
        return cards.find(_narrowed(cards, query, parent, assignees), ready=ready, base=base)

    @says_where
    def show(
        self, id: str, *, all_branches: bool = False, fetch: bool = False, base: str | None = None
    ) -> FullCard:
        return self._reading(all_branches, fetch, base).get(id)

    def _reading(self, all_branches: bool, fetch: bool, base: str | None) -> Cards:
        """This worktree's cards, or those of every line of work, which `fetch` implies."""
        if not (all_branches or fetch):
            return self._cards
        return Cards(lines.AllBranches(self._stores, base, fetch=fetch), self._project)

    def status(self, *, fetch: bool = False, base: str | None = None) -> standup.Status:
        """Who is on what, on every line of work."""
        stores = lines.AllBranches(self._stores, base, fetch=fetch)
        return standup.read_status(stores, self._project, base, fetch=fetch)

    @says_where
    def log(
        self,
        id: str | None = None,
        *,
        since: str | None = None,
        all_branches: bool = False,
        fetch: bool = False,
        limit: int | None = None,
        base: str | None = None,
    ) -> events.Log:
        """What happened to cards, newest first, from git. `since` is a day or a ref."""
        return log.read_log(
            self._stores,
            self._project,
            id,
            since,
            base=base,
            all_branches=all_branches,
            fetch=fetch,
            limit=limit,
        )

    @says_where
    def history(self, id: str) -> results.History:
        """A card's commits and when it was closed, from git."""
        board = self._stores.board_of(id, self._project)
        return history.card_history(
            self._stores.records_of(board), board.root, board.get(id), board.columns()
        )

    @says_where
    def cited_by(self, id: str) -> tuple[results.Location, ...]:
        """The lines of other files that name a card or link to it."""
        board = self._stores.board_of(id, self._project)
        return mentions.find_mentions(self._stores.records_of(board), board.root, board.get(id))

    @says_where
    def related(
        self, card: str | Card, *, all_branches: bool = False, base: str | None = None
    ) -> family.Related:
        """A card's parent and children, and what it blocks. This looks into every file."""
        cards = self._reading(all_branches, False, base)
        card = cards.get(card) if isinstance(card, str) else card
        return family.related(cards.stores.boards(card.project)[0], card)

    def tree(self, cards: Iterable[Card] | None = None) -> tuple[family.TreeRow, ...]:
        """`cards`, or all cards, each followed by those of them that are its children."""
        return tuple(family.nested(self.list() if cards is None else cards))

    @says_where
    def graph(self, id: str | None = None, *, cards: Iterable[Card] | None = None) -> graphs.Graph:
        """What is tied to one card, or `cards` with what they wait on, or else the open work."""
        card = None if id is None else self.show(id)
        return graphs.graph((self.project(card.project) if card else self).list(), card, cards)

    @overload
    def edit(self, id: str, *_: Any, **changes: Any) -> FullCard: ...

    @overload
    def edit(self, id: Ids, *_: Any, **changes: Any) -> tuple[FullCard, ...]: ...

    @says_where
    def edit(
        self,
        id: str | Ids,
        *,
        title: str | None = None,
        body: str | None = None,
        kind: str | None = None,
        status: str | None = None,
        author: str | None = None,
        tags: Texts = (),
        untag: Texts = (),
        blocked_by: Texts | None = None,
        block_on: Texts = (),
        unblock: Texts = (),
        implements: str | None = None,
        priority: str | None = None,
        due: str | None = None,
        plan: str | None = None,
        repeat: str | None = None,
        parent: str | None = None,
        assignees: Texts | None = None,
        resolution: str | None = None,
        duplicate_of: str | None = None,
        fields: Mapping[str, Any] | None = None,
        unset: Texts = (),
        to_project: str | None = None,
        rename: bool = False,
        end_series: bool = False,
        force: bool = False,
        if_version: str | None = None,
    ) -> FullCard | tuple[FullCard, ...]:
        """Change what is given, and nothing else. `tags` are added; `blocked_by` replaces.

        `rename` names a ticket's file after its title. With `if_version`, a card that has
        changed since that version is refused. A list of ids changes all of them or none.
        """
        named = field_arguments.named_fields(
            kind=kind,
            author=author,
            blocked_by=blocked_by,
            implements=implements,
            priority=priority,
            due=due,
            plan=plan,
        )
        changes = {**dict.fromkeys(several(unset)), **(fields or {}), **named}
        planning = _given(
            parent=parent, assignees=assignees, resolution=resolution, duplicate_of=duplicate_of
        )
        planning |= _given(block_on=several(block_on) or None, unblock=several(unblock) or None)
        patch = Patch(title, body, status, several(tags), several(untag), changes, rename, planning)
        patch = patch._replace(repeat=repeat, end_series=end_series, any_status=force)
        if not isinstance(id, str):
            cards = many.edit_all(self._cards, id, patch, to_project, force, if_version)
            return self._cautioned(cards, patch)
        card = self._cards.update(id, patch, to_project, force=force, if_version=if_version)
        return self._cautioned([card], patch)[0]

    @says_where
    def tick(self, id: str, *numbers: int, undo: bool = False) -> FullCard:
        """Tick boxes of a card's checklist, counted from 1. `undo` clears them."""
        return many.tick(self._cards, id, numbers, done=not undo)

    @says_where
    def start(self, *ids: str, force: bool = False, local: bool = False) -> tuple[FullCard, ...]:
        """Move cards to `in-progress`. `force` takes a ticket that another holds, and `local`
        leaves the remote out of it.
        """
        return self._cautioned(self._cards.move_all(ids, ACTIVE, force=force, local=local))

    @says_where
    def close(
        self,
        *ids: str,
        resolution: str | None = None,
        duplicate_of: str | None = None,
        comment: str | None = None,
        end_series: bool = False,
    ) -> tuple[FullCard, ...]:
        """Close cards as completed, unless a `resolution` or an original is given.

        A repeating task that is completed moves on to its `next_date`, unless `end_series`.
        """
        planning = _given(resolution=resolution, duplicate_of=duplicate_of)
        if not planning and comment is None:
            cards = self._cautioned(self._cards.move_all(ids, CLOSED, end_series=end_series))
        else:
            patch = Patch(planning=planning, end_series=end_series)
            cards = resolving.close_as(self._cards, ids, patch, comment)
            cards = self._cautioned(cards, patch._replace(status=CLOSED))
        return cards if planning else tuple(map(cautions.unless_completed, cards))

    @says_where
    def reopen(self, *ids: str) -> tuple[FullCard, ...]:
        return self._cards.move_all(ids, OPEN)

    @says_where
    def move(
        self,
        id: str,
        status: str | None = None,
        *,
        top: bool = False,
        before: str | None = None,
        after: str | None = None,
        force: bool = False,
        if_version: str | None = None,
    ) -> FullCard:
        """Move a card to a column, to a place in one, or both."""
        places = top + (before is not None) + (after is not None)
        if places > 1 or not (places or status):
            raise InvalidInputError(
                "a move needs a status, one place, or both",
                "give a column, or one of --top, --before ID and --after ID",
            )
        if not places:
            return self.edit(id, status=status, force=force, if_version=if_version)
        place = Place(before, after)
        card = self._cards.place(id, status, place, force=force, if_version=if_version)
        return self._cautioned([card])[0] if status else card

    @says_where
    def comment(
        self, id: str, body: str, *, re: int | None = None, author: str | None = None
    ) -> FullCard:
        """Add a comment, which with `re` answers an earlier one."""
        return self._cards.comment(id, body, re, author)

    @says_where
    def redact(self, id: str, n: int, *, reason: str = "deleted") -> FullCard:
        """Replace a comment's text with a marker: `deleted`, `off-topic` or `spam`."""
        return self._cards.redact(id, n, reason)

    @says_where
    def delete(self, id: str, *, if_version: str | None = None) -> FullCard:
        """Remove a card's file, and return the card as it was."""
        return cautions.after_delete(self._stores, self._cards.delete(id, if_version))

    def board(
        self,
        cards: Listing | None = None,
        *,
        group_by: str | None = None,
        all_branches: bool = False,
    ) -> tuple[overview.BoardColumn, ...]:
        """`cards`, or all cards, in columns. `group_by` makes a lane of each value of a key."""
        listing = self.list(all_branches=all_branches) if cards is None else cards
        boards = overview.boards_for(self._stores, self._project, listing.cards)
        return overview.lay_out(boards, listing.cards, group_by)

    def projects(self) -> tuple[overview.Project, ...]:
        return tuple(map(overview.summarise, self._stores.all_boards()))

    @says_where
    def next(
        self,
        *,
        claim: bool = False,
        local: bool = False,
        status: Texts = (),
        kind: Texts = (),
        tags: Texts = (),
        where: Mapping[str, Texts] | None = None,
        priority: Texts = (),
        parent: str | None = None,
        assignees: Texts = (),
        mine: bool = False,
        due_before: str | None = None,
        due_after: str | None = None,
        sort: Texts = (),
        base: str | None = None,
    ) -> results.Next:
        """The first card that is ready to work on. `claim` also starts it, in the same step."""
        query = parse_query(
            status=status,
            kind=kind,
            tags=tags,
            where=where,
            priority=priority,
            due_before=due_before,
            due_after=due_after,
            sort=sort,
        )
        query = _narrowed(self._cards, query, parent, assignees, mine)
        boards, start = self._stores.boards(self._project), self._cards.start if claim else None
        return next_card.choose_next(self._stores, boards, query, base, start, local=local)

    def claims(self, *, base: str | None = None, fetch: bool = False) -> tuple[Claim, ...]:
        """The claims that still hold; the others are dropped. `fetch` first reads the remote's."""
        return tuple(self._cards.claims.current(base, fetch=fetch, tidy=True).values())

    @says_where
    def claimed_elsewhere(self, id: str) -> Claim | None:
        """The claim that another worktree or clone has on a card."""
        board = self._stores.board_of(id, self._project)
        card = board.get(id)
        return self._cards.claims.held_elsewhere(card) if "claims" in board.supports else None

    def renew(self) -> tuple[Claim, ...]:
        """Renew this worktree's claims, and share those that were made with `local`."""
        return self._cards.claims.renew()

    def release(self, id: str, *, local: bool = False) -> Claim:
        """Drop a claim, whoever made it. `local` leaves the remote to hear of it later."""
        return self._cards.claims.release(id, local=local)

    def check(
        self, *, base: str | None = None, all_branches: bool = False, strict: bool = False
    ) -> results.CheckReport:
        """What is wrong with tickets, vault and RFDs, or would be after merging into the base."""
        return check.run_check(self._stores, base, all_branches=all_branches, strict=strict)

    def refresh(
        self, *paths: str, base: str | None = None, dry_run: bool = False
    ) -> results.Repair:
        """Give the loser of each clash, or the records at `paths`, a new id."""
        return refresh.refresh(self._stores, paths, base, dry_run=dry_run)

    def init(
        self, *, team: bool = False, agents: bool = False, undo: bool = False
    ) -> tuple[str, ...]:
        """Opt the clone in to the merge driver, and say what that changed.

        `team` also adds a team's settings. `agents` alone only writes AGENTS.md and .mcp.json.
        """
        return setup.set_up(self._stores, team=team, agents=agents, undo=undo)

    def prime(self) -> briefing.Briefing:
        """How to work here, what this worktree holds, what is ready and what is new."""
        return briefing.prime(self._cards)

    @says_where
    def promote(
        self,
        id: str,
        *,
        to: int | str | None = None,
        reserve: bool = False,
        site: int | None = None,
    ) -> promoting.Promotion:
        """Start an RFD from a ticket's text, or with `to` name one, and close the ticket."""
        return promoting.promote(self._stores, id, to=to, reserve=reserve, site=site)

    def migrate(self, *, base: str | None = None, dry_run: bool = False) -> results.Repair:
        """Give counter-numbered tickets their ids."""
        return migrate.migrate(self._stores, base, dry_run=dry_run)

    def _cautioned(
        self, cards: Iterable[FullCard], patch: Patch | None = None
    ) -> tuple[FullCard, ...]:
        return cautions.after(self._stores, tuple(cards), patch)


def stores_of(workspace: Workspace) -> tuple[Stores, str | None]:
    """A workspace's stores and chosen project, for dibs's own interfaces."""
    return workspace._stores, workspace._project


def _narrowed(
    cards: Cards, query: Query, parent: str | None, assignees: Texts, mine: bool = False
) -> Query:
    if not (parent or assignees or mine):
        return query
    return filters.narrowed(query, cards.stores, cards.project, parent, assignees, mine=mine)


def _given(**arguments: Texts | None) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
