"""The commits of all the team's repositories, read through one `git cat-file`."""

import os
import re
import subprocess
from typing import NamedTuple

from bench.team.reading import Tree


class Commit(NamedTuple):
    tree: Tree
    parents: tuple[str, ...]
    subject: str


class History:
    def __init__(self, origin, clones, env):
        others = os.pathsep.join(str(clone / ".git/objects") for clone in clones)
        self._git = subprocess.Popen(
            ["git", "cat-file", "--batch"],
            cwd=origin,
            env={**env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": others},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._objects, self._commits = {}, {}

    def close(self):
        self._git.communicate()

    def commit(self, sha):
        if sha not in self._commits:
            head, _, message = self._object(sha).decode().partition("\n\n")
            parents = tuple(re.findall(r"(?m)^parent (\w+)", head))
            self._commits[sha] = Commit(self.tree(head[5:45]), parents, message.partition("\n")[0])
        return self._commits[sha]

    def tree(self, sha):
        return Tree(dict(self._files(sha, "")))

    def text(self, sha):
        return self._object(sha).decode()

    def ancestors(self, sha):
        """The commit and all before it, parents first."""
        found = {}

        def visit(sha):
            if sha not in found:
                for parent in self.commit(sha).parents:
                    visit(parent)
                found[sha] = None

        visit(sha)
        return list(found)

    def only_in(self, sha, other):
        shared = set(self.ancestors(other))
        return [commit for commit in self.ancestors(sha) if commit not in shared]

    def merge_bases(self, ours, theirs):
        shared = set(self.ancestors(ours)) & set(self.ancestors(theirs))
        return sorted(shared - {parent for sha in shared for parent in self.commit(sha).parents})

    def holders(self, id):
        """Every record that has been seen with this id, in any clone."""
        trees = (commit.tree for commit in self._commits.values())
        return {record.ref for tree in trees for record in tree.records if record.id == id}

    def _files(self, sha, folder):
        for mode, name, binary in re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{20})", self._object(sha)):
            if mode == b"40000":
                yield from self._files(binary.hex(), f"{folder}{name.decode()}/")
            else:
                yield folder + name.decode(), self.text(binary.hex())

    def _object(self, sha):
        if sha not in self._objects:
            self._git.stdin.write(f"{sha}\n".encode())
            self._git.stdin.flush()
            size = int(self._git.stdout.readline().split()[2])
            self._objects[sha] = self._git.stdout.read(size + 1)[:-1]
        return self._objects[sha]
