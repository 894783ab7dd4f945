"""The process that holds R: it reads pickled requests and writes pickled replies."""

import os
import pickle
import sys
from types import SimpleNamespace
from typing import Any

import numpy as np

from rcluster._r_objects.values import NA_INTEGER, NA_REAL, NULL, NUMERIC_KINDS, OPAQUE, RValue

# A profile can change how R prints and what its names mean. It is asked only where packages are.
_WITHOUT_PROFILES = ("--no-init-file", "--no-site-file", "--no-restore")
_LIBRARIES_OF_PROFILE = """
local({
    files <- tempfile(c("script", "paths"))
    writeLines(paste0("writeLines(.libPaths(), ", deparse(files[2]), ")"), files[1])
    rscript <- file.path(R.home("bin"), "Rscript")
    system2(rscript, shQuote(files[1]), stdin = nullfile(), timeout = 60)
    if (file.exists(files[2])) .libPaths(readLines(files[2]))
})
"""
_EVALUATE = """
function(code, bindings) {
    scope <- list2env(bindings, parent = globalenv())
    code <- parse(text = code)
    warned <- character()
    failure <- NULL
    started <- Sys.time()
    value <- withCallingHandlers(
        tryCatch(eval(code, scope), error = function(e) { failure <<- conditionMessage(e); NULL }),
        warning = function(w) {
            warned <<- c(warned, conditionMessage(w))
            invokeRestart("muffleWarning")
        },
        message = function(m) invokeRestart("muffleMessage")
    )
    seconds <- as.numeric(Sys.time() - started, units = "secs")
    list(value = value, warnings = warned, error = failure, seconds = seconds)
}
"""


def to_sexp(ri: Any, value: RValue) -> Any:
    """Build the R object that `value` describes."""
    if value.kind in ("NULL", "opaque"):
        return ri.NULL
    if value.kind == "symbol":
        return ri.baseenv["as.name"](value.data)
    if value.kind == "double":
        reals = np.where(np.isnan(value.data), NA_REAL, value.data)
        built = ri.FloatSexpVector.from_memoryview(memoryview(reals))
    elif value.kind in NUMERIC_KINDS:
        whole = np.nan_to_num(value.data, nan=NA_INTEGER).astype(np.int32)
        built = ri.IntSexpVector.from_memoryview(memoryview(whole))
        built = ri.baseenv["as.logical"](built) if value.kind == "logical" else built
    elif value.kind == "character":
        built = ri.StrSexpVector([ri.NA_Character if text is None else text for text in value.data])
    else:
        built = ri.ListSexpVector([to_sexp(ri, element) for element in value.data])
    if value.attributes:
        attributes = to_sexp(ri, RValue("list", list(value.attributes.values())))
        attributes.names = ri.StrSexpVector(list(value.attributes))
        built = ri.baseenv["attributes<-"](built, attributes)
    return ri.baseenv["as.call"](built) if value.kind == "language" else built


def from_sexp(ri: Any, item: Any) -> RValue:
    """Describe an R object; what has no plain form, such as a function, stays opaque."""
    kind, data = item.typeof.name, None
    if kind == "SYMSXP":
        return RValue("symbol", str(item))
    if kind == "LANGSXP":
        as_list = from_sexp(
            ri, ri.baseenv["lapply"](ri.ListSexpVector([item]), ri.baseenv["as.list"])[0]
        )
        return RValue("language", as_list.data, as_list.attributes)
    if kind == "REALSXP":
        kind, data = "double", _flat(item)
    elif kind in ("INTSXP", "LGLSXP"):
        whole = _flat(item)
        data = np.where(whole == NA_INTEGER, np.nan, whole)
        kind = "integer" if kind == "INTSXP" else "logical"
    elif kind == "STRSXP":
        kind, data = "character", [None if text is ri.NA_Character else text for text in item]
    elif kind == "VECSXP":
        kind, data = "list", [from_sexp(ri, element) for element in item]
    else:
        return NULL if kind == "NILSXP" else OPAQUE
    found = ri.baseenv["attributes"](item)
    pairs = [] if found is ri.NULL else zip(found.names, found, strict=True)
    return RValue(kind, data, {name: from_sexp(ri, value) for name, value in pairs})


def _flat(vector: Any) -> Any:
    # Not `memoryview`: in rpy2 3.5 each call loses a reference to None, which ends Python 3.11.
    if len(vector) == 0:
        return np.empty(0)
    return np.array(SimpleNamespace(__array_interface__=vector.__array_interface__)).ravel("F")


def serve() -> None:
    """Answer requests until the input ends."""
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # R's own output must not reach `replies`
    import rpy2.rinterface as ri
    from rpy2.rinterface_lib import embedded

    embedded.set_initoptions(("R", "--quiet", "--no-save", *_WITHOUT_PROFILES))
    ri.initr()
    ri.evalr(_LIBRARIES_OF_PROFILE)
    evaluate = ri.evalr(_EVALUATE)
    requests = os.fdopen(sys.stdin.fileno(), "rb")
    while requests.peek(1):
        code, bindings = pickle.load(requests)
        pickle.dump(from_sexp(ri, evaluate(code, to_sexp(ri, bindings))), replies)
        replies.flush()
