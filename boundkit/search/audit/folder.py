"""The proofs and witnesses that audits keep in a folder. None is trusted, and none is overwritten."""

from __future__ import annotations

import hashlib
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from boundkit.trusted.certificate import Certificate
from boundkit.witnesses.witness import Witness

_DEVICES = r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)"  # Windows keeps these names


@dataclass(frozen=True)
class Place:
    """Where one statement's files are."""

    proof: Path
    witness: Path

    def present(self) -> tuple[Path | None, Path | None]:
        proof, witness = (path if os.path.lexists(path) else None for path in (self.proof, self.witness))
        return proof, witness

    def set_aside(self) -> dict[Path, Path]:
        """Moves the files to `old/`, under names that are free. Says where each went."""
        moved = {}
        for path in filter(None, self.present()):
            (old := path.parent / "old").mkdir(exist_ok=True)
            names = (old / f"{number}-{path.name}" for number in count(1))
            moved[path] = path.rename(next(each for each in names if not os.path.lexists(each)))
        return moved

    def keep(self, evidence: Certificate | Witness) -> Path:
        return evidence.save(self.proof if isinstance(evidence, Certificate) else self.witness)


def places(folder: Path, ids: Sequence[str]) -> list[Place]:
    """A plain id names its files. Any other gets a plain form and a checksum, so that no two meet on any system."""
    spellings, seen, found = Counter(each.lower() for each in set(ids)), Counter[str](), []
    for each in ids:
        letters = unicodedata.normalize("NFKD", each).encode("ascii", "ignore").decode()
        stem = re.sub(r"[^\w.-]+|\.\.+", "-", letters).strip("-.")[:60] or "statement"
        stem = f"_{stem}" if re.match(_DEVICES, stem) else stem
        if stem != each or spellings[each.lower()] > 1:
            stem += "-" + hashlib.sha256(each.encode(errors="surrogatepass")).hexdigest()[:8]
        seen[stem] += 1
        stem += f"+{seen[stem]}" * (seen[stem] > 1)
        found.append(Place(folder / f"{stem}.proof.json", folder / f"{stem}.witness.json"))
    return found
