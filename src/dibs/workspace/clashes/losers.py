"""The ways in which a record comes to get a new id, and which citations follow it in each.

In the graphs, W adds the winner, which keeps the id, and L adds the loser.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.formats.citations import Citation
from dibs.model.records import Renumbering
from dibs.workspace.clashes.attribution import Citing, Saw
from dibs.workspace.clashes.lineage import Lineage
from dibs.workspace.results import Location


class Verdict(NamedTuple):
    """Lines that are in neither set mean the winner."""

    loser: set[Location]
    undecided: set[Location]


@dataclass(frozen=True)
class Loser(ABC):
    change: Renumbering

    @abstractmethod
    def judge(self, citing: Citing) -> Verdict: ...

    def is_named_by(self, citation: Citation) -> bool:
        """Whether the citation gives the loser's file, so that its line needs no judging."""
        return citation.exact


@dataclass(frozen=True)
class BeforeTheMerge(Loser):
    r"""The winner isn't here, so every line that this branch added means the loser.

    o---W   base
     \
      L     this branch
    """

    #: The merge bases. There are none if a person asked for a new id for an inherited record.
    shared: Sequence[str]

    def judge(self, citing: Citing) -> Verdict:
        inherited = citing.inherited_from(self.shared)
        added = citing.lines - inherited.lines
        return Verdict(set(), added) if inherited.lost_one else Verdict(added, set())


@dataclass(frozen=True)
class AtOnePath(BeforeTheMerge):
    r"""Both records have one title too, and git has stopped with both in one file.

    o---W     `shared` is W's side
     \   \
      L---?
    """

    def is_named_by(self, citation: Citation) -> bool:
        return False


@dataclass(frozen=True)
class RenumberedOnBase(Loser):
    r"""This branch was cut from one whose record has since been given a new id.

    o---W-------M   base
     \         /
      L---R---'     R renumbers the loser, and the lines that cite it so far
       \
        E           this branch still uses the old id
    """

    merge_bases: Sequence[str]

    def judge(self, citing: Citing) -> Verdict:
        return Verdict(citing.lines - citing.inherited_from(self.merge_bases).lines, set())


@dataclass(frozen=True)
class AfterTheMerge(Loser):
    r"""This branch has taken the winner in, by a merge, a rebase, a squash or a pick.

    o---W       base
     \   \
      L---M     this branch
    """

    rivals: Sequence[TreePath]
    lineage: Lineage
    merge_bases: Sequence[str]
    #: The base's tip, if a squash or a pick brought the winner here without its history.
    copied_from: Sequence[str]

    def judge(self, citing: Citing) -> Verdict:
        inherited = citing.inherited_from(self.merge_bases)
        theirs = inherited.lines | citing.inherited_from(self.copied_from).lines
        saw = citing.writers_saw(citing.lines - theirs, self.lineage, self.rivals)
        # A merge makes one line of two equal ones, each of which meant its own side's record.
        before = self.lineage.before_merge(self.change.path, self.rivals)
        by_both = citing.also_in(before, theirs)
        if inherited.lost_one:
            sure = {place for place in saw if saw[place] is Saw.LOSER}
            return Verdict(sure, by_both | (saw.keys() - sure))
        return Verdict({place for place in saw if saw[place] is not Saw.WINNER}, by_both)


@dataclass(frozen=True)
class BothLanded(Loser):
    r"""The base has both records, or neither, so only what each line's writer saw can tell.

    o---W---M---X   X was written with both in sight, and is undecided
     \     /
      L---'
    """

    rivals: Sequence[TreePath]
    lineage: Lineage

    def judge(self, citing: Citing) -> Verdict:
        saw = citing.writers_saw(citing.lines, self.lineage, self.rivals)
        return Verdict(
            {place for place in saw if saw[place] in (Saw.LOSER, Saw.LOSER_ARRIVING)},
            {place for place in saw if saw[place] is Saw.BOTH_OR_NEITHER},
        )
