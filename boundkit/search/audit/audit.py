"""`audit`: two jobs for each statement, shared out among processes, and joined into a finding."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from numbers import Real
from pathlib import Path

from boundkit import limits
from boundkit.checking.check import require_count
from boundkit.errors import InputError
from boundkit.parallel.executors import worker_count
from boundkit.parallel.isolation import Failure, attempt, each_isolated
from boundkit.proving.effort import Progress
from boundkit.proving.proof import Proof
from boundkit.search.audit.deciding import Decision, decide, read_stored, sketch_in
from boundkit.search.audit.finding import Finding
from boundkit.search.audit.folder import Place, places
from boundkit.search.audit.listings import listings
from boundkit.search.audit.problems import Checked, check_somewhere
from boundkit.statements import catalogue
from boundkit.statements.theorem import Theorem
from boundkit.statements.userfile import UserFile
from boundkit.trusted.certificate import Certificate
from boundkit.witnesses.witness import Witness

_FEW = 6  # statements, for which starting processes would take longer than the work


def audit(
    theorems: catalogue.Name | Iterable[catalogue.Name] | None = None,
    seed: int = 0,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    *,
    settle: float | None = None,
) -> list[Finding]:
    """One finding for each statement that the names stand for, as in `bk.theorems`; by default, the whole catalogue.

    With `settle`, what no stored file decides gets that many seconds of `bk.prove`. `progress` gets (done, total, id).
    """
    work = Audit(catalogue.select(theorems), settle)
    work.run(seed, workers, executor, progress)
    return [case.finding() for case in work.cases]


@dataclass(eq=False)
class Case:
    """One statement, and what has come back of it so far."""

    theorem: Theorem
    source: UserFile | None = None
    place: Place | None = None
    decision: Decision | None = None
    checked: Checked | Failure | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return self.theorem.claim is None or (self.decision is not None and self.checked is not None)

    def finding(self) -> Finding:
        decision, checked = self.decision or Decision(), self.checked
        result, stand_in = (checked.witness.result, checked.stand_in) if isinstance(checked, Checked) else (None, False)
        replay = decision.witness.result if decision.witness else None
        found = Finding(self.theorem, result, stand_in, decision.witness, replay, decision.proof)
        failed = [f"The check on data failed. {checked.reason}"] if isinstance(checked, Failure) else []
        if found.verdict != "open":
            return replace(found, notes=(*self.notes, *failed))
        trouble = decision.trouble or "".join(failed) or "The audit was stopped before it was done." * (not self.done)
        return replace(found, trouble=trouble, notes=tuple(self.notes))


class Audit:
    """An audit under way. However it ends, `cases` holds what is done, and the folder has its files."""

    def __init__(self, selection: catalogue.Selection, settle: float | None, folder: Path | None = None) -> None:
        if settle is not None and (isinstance(settle, bool) or not isinstance(settle, Real) or not 0 < settle < 1e18):
            raise InputError(f"`settle` is a positive number of seconds, not {settle!r:.40}.")
        self.settle = settle
        self.cases = [Case(each.theorem, each.file) for each in selection.selected]
        self.listings = [*listings(each.theorem for each in self.cases)]
        if folder is not None:
            for case, place in zip(self.cases, places(folder, [each.theorem.id for each in self.cases]), strict=True):
                case.place = place
        self.is_refereeing = settle is not None or any(each.source for each in self.cases)
        self._isolates = settle is not None or selection.has_whole_file  # so that no theorem can stop the others
        for fault in selection.faults:
            undefined = Theorem(fault.name, printed=r"\text{undefined}")
            self.cases.append(Case(undefined, decision=Decision(trouble=fault.reason)))

    def run(
        self,
        seed: int,
        workers: int | None,
        executor: Executor | None,
        progress: Progress | None,
        on_decision: Callable[[Case], None] = lambda case: None,
    ) -> None:
        require_count("seed", seed, least=0)
        count, cases = worker_count(workers), [each for each in self.cases if not each.done]
        jobs = self._jobs(cases, seed)
        if self._isolates or executor is not None or (count > 1 and len(cases) > _FEW):
            patience = limits.AUDIT_SECONDS if self.settle is None else limits.SETTLING_GRACE + 2 * self.settle
            answers = each_isolated(jobs, count, patience, executor)
        else:
            answers = ((key, attempt(job)) for key, job in jobs.items())
        if progress and cases:
            progress(0, len(self.cases), cases[0].theorem.id)
        with closing(answers):
            for done, ((case, task), answer) in enumerate(answers, 1):
                if isinstance(answer, Checked) or (isinstance(answer, Failure) and task == "check"):
                    case.checked = answer
                else:
                    self._record(case, Decision(trouble=answer.reason) if isinstance(answer, Failure) else answer)
                    on_decision(case)
                if case.decision and isinstance(case.checked, Checked):
                    self._compare(case, case.decision, case.checked.witness)
                if progress:
                    progress(done * len(self.cases) // len(jobs), len(self.cases), case.theorem.id)

    def _jobs(self, cases: Sequence[Case], seed: int) -> dict[tuple[Case, str], Callable[[], Decision | Checked]]:
        """The checks come last, by method, so that one process takes them and no kernel is compiled twice."""
        jobs: dict[tuple[Case, str], Callable[[], Decision | Checked]] = {}
        for case in cases:
            theorem, explain = case.theorem, self.is_refereeing and case.place is not None
            stored = read_stored(theorem, *(case.place.present() if case.place else (None, None)))
            sketch = sketch_in(case.source, theorem) if case.source and self.settle else None
            if stored or self.settle:
                jobs[case, "decide"] = partial(decide, theorem, stored, self.settle, sketch, explain)
            else:
                case.decision = Decision()
        for case in sorted(cases, key=lambda each: type(each.theorem.algorithm).__name__):
            jobs[case, "check"] = partial(check_somewhere, case.theorem, seed)
        return jobs

    def _record(self, case: Case, decision: Decision) -> None:
        case.notes += [f"{path} is not accepted. {why}" for path, why in decision.unfit.items()]
        if self.settle and decision.proof is not None and decision.file is None:
            decision.file = _keep(case, decision.witness or decision.proof.certificate)
        case.decision = decision

    def _compare(self, case: Case, decision: Decision, on_data: Witness) -> None:
        """A violation on data is the counterexample, if there is no other."""
        if on_data.result.verdict != "violated" or (decision.witness and decision.witness.result.verdict == "violated"):
            return
        if decision.proof is not None and decision.proof.verdict == "proved":
            case.notes.append("Its proof verifies, and yet the check on data violates it. Trust neither.")
        elif self.settle:
            refutation = Proof(case.theorem, "refuted", witness=on_data)
            case.decision = Decision(refutation, on_data, _keep(case, on_data))


def _keep(case: Case, evidence: Certificate | Witness | None) -> Path | None:
    """Writes what a search found. The files of earlier audits are set aside."""
    if case.place is None:
        return None
    case.notes += [f"The earlier {path.name} is now {moved}." for path, moved in case.place.set_aside().items()]
    return None if evidence is None else case.place.keep(evidence)
