"""Which states of a set lie in a region."""

from collections.abc import Mapping

from verij.diagrams.cudd import Bdd
from verij.diagrams.portable import StoredSet
from verij.program.expressions import Slot
from verij.program.graph import Program
from verij.space import Region, RegionFails
from verij.symbolic.encoding import Encoding
from verij.symbolic.evaluation import Evaluation
from verij.symbolic.machine import Machine


class Regions:
    def __init__(self, encoding: Encoding) -> None:
        self._encoding = encoding
        self._machines: dict[Program, Machine] = {}
        self._loaded: dict[StoredSet, Bdd] = {}

    def extend(self, extensions: Mapping[Slot, Bdd]) -> None:
        self._loaded.clear()
        for machine in self._machines.values():
            machine.extend(extensions)

    def inside(self, region: Region, states: Bdd) -> Bdd:
        if isinstance(region, StoredSet):
            if region not in self._loaded:
                evaluation = Evaluation(self._encoding)
                diagram = self._encoding.manager.load(region.diagram, [evaluation.truth(test) for test in region.tests])
                self._loaded[region] = diagram & evaluation.truth(region.inside)
            return states & self._loaded[region]
        if region not in self._machines:
            self._machines[region] = Machine(self._encoding, region)
        machine = self._machines[region]
        result = machine.run(states)
        if machine.failing(result):
            result = machine.run(states, keeps_sets=True, in_detail=True)
            failing = machine.backward(result, machine.failing(result)).get(0, states)
            raise RegionFails(region, self._encoding.pick(failing))
        return machine.outcome(result)
