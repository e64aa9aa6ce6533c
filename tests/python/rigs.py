"""Small rigs, on which each control's effect can be told apart."""

import numpy as np

import sinew
from shapes import ball, joined, revolved, rod, run, spindle

COARSE = {"element_size": 0.006}
WEIGHTLESS, SIDEWAYS = (0, 0, 0), (9.81, 0, 0)


def settled(layer, gravity=WEIGHTLESS):
    sinew.Simulation([layer], gravity=gravity).settle()
    return layer


def flexed(mesh, **params):
    """Free muscles, once they have come to rest. Their fibres shorten to 0.63 at full tension."""
    return settled(sinew.muscle_solidify(mesh, **{**COARSE, "fiberstiffness": 2.4e4, **params}))


def ringing(simulation, measure, steps=48, skipped=16):
    """The range that a measure still swings through after the first steps of 1/96 s."""
    values = []
    for _ in range(steps):
        simulation.step(1 / 96)
        values.append(measure())
    return np.ptp(values[skipped:])


def painted(mesh, **attributes):
    """A copy with point attributes, each a function of x, y and z."""
    copy = sinew.Geometry.mesh(mesh.points, mesh.counts, mesh.indices)
    copy.prim_attrs = dict(mesh.prim_attrs)
    copy.point_attrs = {name: value(*mesh.points.T) for name, value in attributes.items()}
    return copy


def holders(layer, kind):
    """What the attachments of one kind are on, as pairs of the muscle and its holder."""
    lines = layer.geometry("attachments").prim_attrs
    return {
        pair[1:] for pair in zip(lines["kind"], lines["muscle_id"], lines["holder"], strict=True) if pair[0] == kind
    }


class Sling:
    """Muscles along Y between an upper and a lower bone."""

    def __init__(self, mesh=None, gravity=WEIGHTLESS, bones=None, **params):
        self.mesh = mesh or joined(muscle=spindle())
        self.bones = joined(upper=ball(0.01, (0, 0.088, 0)), lower=ball(0.01, (0, -0.088, 0)), **(bones or {}))
        self.collider = sinew.Collider(self.bones)
        self.muscles = sinew.muscle_solidify(self.mesh, on=[self.collider], **{**COARSE, **params})
        self.simulation = sinew.Simulation([self.muscles], gravity=gravity)

    def shift(self, bone, offset, frames=8):
        """Move one bone at a steady speed, and come to rest."""
        is_moved = np.isin(
            np.arange(len(self.bones.points)),
            self.bones.indices[np.repeat(self.bones.prim_attrs["name"] == bone, self.bones.counts)],
        )
        for share in np.arange(1, frames + 1) / frames:
            self.collider.move(self.bones.points + np.outer(is_moved, offset) * share)
            run(self.simulation, 1)
        run(self.simulation, 16)
        return self

    def rings(self, muscle=0):
        """A spindle's points at rest and now, by ring from the top."""
        return (points.reshape(-1, 33, 24, 3)[muscle] for points in (self.mesh.points, self.muscles.points))

    def belly(self, muscle=0):
        """How far the middle of a spindle has moved."""
        rest, now = self.rings(muscle)
        return (now - rest)[16].mean(0)

    def settled(self):
        self.simulation.settle()
        return self


class Limb:
    """A bone in a cylinder of flesh, lying across gravity."""

    def __init__(self, tissue=None, skin=None, gravity=SIDEWAYS, body=None, bone=None):
        self.bone = bone or rod(0.2, 0.01)
        self.body = body or revolved(np.linspace(0.11, -0.11, 45), 0.04, around=48)
        self.collider = sinew.Collider(self.bone)
        self.tissue = sinew.tissue_solidify(self.body, on=[self.collider], **{"element_size": 0.008, **(tissue or {})})
        self.layers = [self.tissue]
        if skin is not None:
            self.skin = sinew.skin_solidify(self.body, on=[self.tissue], **{"element_size": 0.008, **skin})
            self.layers.append(self.skin)
        self.simulation = sinew.Simulation(self.layers, gravity=gravity)

    def settled(self):
        self.simulation.settle()
        return self

    def middle(self):
        """The middle ring of the tissue's surface."""
        return self.tissue.points.reshape(45, -1, 3)[22]

    def radius(self):
        return np.linalg.norm(self.middle() - self.middle().mean(0), axis=1).mean()

    def sag(self):
        return self.settled().middle()[:, 0].mean()
