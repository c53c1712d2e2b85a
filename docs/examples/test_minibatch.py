from minibatch import mended, pseudo_huber

import boundkit as bk

test_mended = bk.property_test(mended)
test_mended_on_pseudo_huber = bk.property_test(mended, loss=pseudo_huber, examples=50)
