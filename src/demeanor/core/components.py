"""What encoders, recipes and recognisers declare, and the registries in which they are found by name."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol, TypeVar

from demeanor.core.errors import ModelError

KINDS = ("encoder", "recipe", "recogniser")


class Citation(NamedTuple):
    """`Citation("Doe, 2020", "Doe, J. (2020). Title. Journal.")`: in a sentence, and in the references."""

    in_text: str
    reference: str


class Component(Protocol):
    """A `version` is raised whenever the same input would give another result."""

    @property
    def name(self) -> str: ...
    @property
    def version(self) -> int: ...
    @property
    def description(self) -> str: ...
    @property
    def citation(self) -> Citation | None: ...


Item = TypeVar("Item", bound=Component)


class Registry(Mapping[str, Item]):
    """The newest version of each name. Other packages add theirs by the entry point `demeanor.<kind>s`."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._versions: dict[str, dict[int, Item]] = {}

    def register(self, item: Item, name: str | None = None) -> None:
        self._versions.setdefault(name or item.name, {})[item.version] = item

    def find(self, name: str, version: int | None = None) -> Item:
        if name not in self._versions:
            self.load_plugins()
        if not (versions := self._versions.get(name)):
            raise ModelError(f"There is no {self._kind} called {name!r}.", f"Choose from: {', '.join(self)}.")
        if (found := versions.get(version or max(versions))) is None:
            raise ModelError(f"The {self._kind} {name!r} has no version {version}.", "Upgrade its package.")
        return found

    def versions(self, name: str) -> list[Item]:
        """Newest first."""
        self.find(name)
        return [item for _, item in sorted(self._versions[name].items(), reverse=True)]

    def load_plugins(self) -> None:
        """An entry point names a component, or a list of its versions. It cannot replace one of ours."""
        from importlib.metadata import entry_points

        for point in entry_points(group=f"demeanor.{self._kind}s"):
            loaded = point.load()
            for item in loaded if isinstance(loaded, list | tuple) else [loaded]:
                self._versions.setdefault(item.name or point.name, {}).setdefault(item.version, item)

    def __getitem__(self, name: str) -> Item:
        return self._versions[name][max(self._versions[name])]

    def __iter__(self) -> Iterator[str]:
        return iter(self._versions)

    def __len__(self) -> int:
        return len(self._versions)


def package_of(module: str) -> str:
    """The name under which the package that holds `module` is installed."""
    from importlib.metadata import entry_points

    top = module.partition(".")[0]
    points = (point for kind in KINDS for point in entry_points(group=f"demeanor.{kind}s"))
    return next((p.dist.name for p in points if p.dist and p.module.partition(".")[0] == top), top)
