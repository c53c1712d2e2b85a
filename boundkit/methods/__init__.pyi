# What `bk.methods` offers. `__init__.py` imports each name from here on first use.

from .library.adagrad import AdaGrad as AdaGrad
from .library.adam import Adam as Adam
from .library.clipped_sgd import ClippedSGD as ClippedSGD
from .library.fista import FISTA as FISTA
from .library.gd import GD as GD
from .library.heavy_ball import HeavyBall as HeavyBall
from .library.local_sgd import LocalSGD as LocalSGD
from .library.loopless_svrg import LooplessSVRG as LooplessSVRG
from .library.minibatch_sgd import MinibatchSGD as MinibatchSGD
from .library.nesterov import Nesterov as Nesterov
from .library.page import PAGE as PAGE
from .library.polyak_step import PolyakStep as PolyakStep
from .library.proximal_gradient import ProximalGradient as ProximalGradient
from .library.rcd import RCD as RCD
from .library.reshuffled_sgd import ReshuffledSGD as ReshuffledSGD
from .library.sag import SAG as SAG
from .library.saga import SAGA as SAGA
from .library.sarah import SARAH as SARAH
from .library.sgd import SGD as SGD
from .library.svrg import SVRG as SVRG
