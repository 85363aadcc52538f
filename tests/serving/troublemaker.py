"""An annotator that fails in the way that its note names."""

import os
import signal
import time

from clincoref import Annotator


class Troublemaker(Annotator):
    def process(self, cas):
        order = cas.sofa_string.partition(" ")[0]
        if order == "hang":
            time.sleep(3600)
        if order == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if order == "raise":
            raise ValueError(cas.sofa_string)
