"""All that the command line's tests share: `from support import Case, las, laz, pictures`."""
from . import las, laz, pictures
from .case import (BUILD, CORPUS, DAMAGED, DONE, FAILED, ROOT, SANITIZED, USAGE, Case, corpus_manifest,
                   needs_corpus, needs_own_disk, too_slow_when_sanitized, with_own_disk)

__all__ = ["BUILD", "CORPUS", "DAMAGED", "DONE", "FAILED", "ROOT", "SANITIZED", "USAGE", "Case",
           "corpus_manifest", "las", "laz", "needs_corpus", "needs_own_disk", "pictures",
           "too_slow_when_sanitized", "with_own_disk"]
