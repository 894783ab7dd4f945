# Runs an R script unchanged, and records the clustering calls that the script itself makes.
#
#     Rscript record.R analysis.R analysis.record [seed] [figures: TRUE or FALSE]
#
# The script may also be an .Rmd or .qmd file. Only base R is needed. rcluster-validate reads the
# record on any machine. It holds the data of those calls, so keep it as you keep the data.
#
# A record is a series of events, each a 4-byte length and then a compressed, serialised list. Each
# is written at once, so a script that crashes or hangs still leaves the calls before that.

# Nothing here is visible to the script, or can be masked by it.
local(envir = new.env(parent = baseenv()), {

# The functions that rcluster has, whose arguments and results are recorded.
PORTED <- list(
  base = c("cut", "sample", "sample.int", "scale", "set.seed"),
  stats = c("as.dendrogram", "as.dist", "as.hclust", "cmdscale", "cophenetic", "cutree", "dist", "hclust",
            "heatmap", "kmeans", "prcomp", "princomp", "rect.hclust", "reorder", "rnorm", "runif",
            "screeplot"),
  cluster = c("agnes", "clara", "clusGap", "clusplot", "daisy", "diana", "fanny", "maxSE", "medoids", "pam", "pltree",
              "silhouette", "sortSilhouette"),
  factoextra = c("eclust", "fviz_cluster", "fviz_contrib", "fviz_cos2", "fviz_dend", "fviz_dist",
                 "fviz_eig", "fviz_gap_stat", "fviz_nbclust", "fviz_pca_biplot", "fviz_pca_ind",
                 "fviz_pca_var", "fviz_screeplot", "fviz_silhouette", "get_clust_tendency",
                 "get_dist", "get_eig", "get_eigenvalue", "get_pca_ind", "get_pca_var", "hcut",
                 "fviz_mclust", "fviz_mclust_bic", "hkmeans", "hkmeans_tree"),
  dbscan = c("dbscan", "kNNdist", "kNNdistplot"),
  dendextend = c("cor.dendlist", "cor_bakers_gamma", "cor_cophenetic", "cutree", "dendlist",
                 "entanglement", "tanglegram", "untangle"),
  dplyr = "sample_n",
  FactoMineR = "PCA",
  fpc = c("calinhara", "cluster.stats", "dbscan", "pamk"),
  mclust = c("adjustedRandIndex", "Mclust"),
  NbClust = "NbClust"
)
# Generics that are methods in rcluster, recorded when they are given one of RESULTS.
METHODS <- list(base = "plot", graphics = "plot", stats = c("fitted", "predict"))
RESULTS <- c("clusGap", "dbscan", "hkmeans", "Mclust", "dendrogram", "hclust", "kmeans", "partition", "prcomp", "princomp",
             "silhouette", "twins")
GENERICS <- c(unlist(METHODS), "cut", "reorder")
BASE_FIGURES <- c("clusplot", "heatmap", "hkmeans_tree", "kNNdistplot", "plot", "pltree", "rect.hclust", "screeplot", "tanglegram")
# Of other calls into these packages, only the name and the line are recorded.
CLUSTERING <- c("amap", "apcluster", "cclust", "clusterCrit", "ClusterR", "clusterSim",
                "clustertend", "clustMixType", "clValid", "cluster", "dbscan", "dendextend",
                "dynamicTreeCut", "factoextra", "FactoMineR", "fastcluster", "flexclust", "fpc",
                "hopkins", "mclust", "NbClust", "ppclust", "pvclust")
LARGEST_PRINTED_BYTES <- 5e6

recorder <- environment()

# Values --------------------------------------------------------------------------------------------

# Leaves only vectors, lists and calls, which can be read without R.
plain <- function(value) {
  if (inherits(value, "ggplot")) {
    layers <- lapply(unname(value$layers), function(layer) plain(layer$data))
    return(structure(list(data = plain(value$data), layers = layers), class = "ggplot"))
  }
  if (inherits(value, "dendrogram")) return(flat(value))
  if (is.function(value)) return(structure(list(name = name_of(value)), class = "function"))
  if (is.call(value) && !inherits(value, "formula")) {
    if (identical(value[[1]], quote(`function`))) return(quote(FUN))
    parts <- lapply(as.list(value), function(part) if (is.symbol(part)) part else plain(part))
    return(as.call(parts))
  }
  if (is.null(value) || is.symbol(value)) return(value)
  if (isS4(value) || !typeof(value) %in% c("logical", "integer", "double", "character", "list")) {
    return(structure(list(), class = class(value)[1]))
  }
  kept <- attributes(value)
  if (is.data.frame(value)) kept$row.names <- .row_names_info(value, 0)
  attributes(value) <- NULL
  if (is.list(value)) value <- lapply(value, plain)
  if (is.character(value)) value <- enc2utf8(value)
  attributes(value) <- lapply(kept, plain)
  value
}

# A dendrogram as its leaves and the heights between them, since nested lists can be very deep.
flat <- function(tree) {
  leaves <- labels <- heights <- depths <- list()
  waiting <- list(list(node = unclass(tree), depth = 0))
  while (length(waiting)) {
    item <- waiting[[length(waiting)]]
    waiting[[length(waiting)]] <- NULL
    if (is.null(item$node)) {
      heights[[length(heights) + 1]] <- item$height
      depths[[length(depths) + 1]] <- item$depth
    } else if (is.list(item$node)) {
      gap <- list(height = attr(item$node, "height"), depth = item$depth)
      for (child in rev(seq_along(item$node))) {
        waiting <- c(waiting, list(list(node = item$node[[child]], depth = item$depth + 1)), if (child > 1) list(gap))
      }
    } else {
      leaves[[length(leaves) + 1]] <- as.vector(item$node)
      labels[[length(labels) + 1]] <- attr(item$node, "label")
    }
  }
  parts <- list(leaves = leaves, labels = labels, heights = heights, depths = depths)
  structure(lapply(parts, function(part) c(numeric(), unlist(part))), class = "dendrogram")
}

# The name of a ported function, of its stand-in, or else NA.
name_of <- function(f) {
  package <- environmentName(environment(f))
  for (name in PORTED[[package]]) {
    real <- getExportedValue(package, name)
    if (identical(f, real) || identical(f, stand_ins[[paste(package, name)]])) return(name)
  }
  NA_character_
}

emit <- function(kind, ...) {
  event <- memCompress(serialize(list(kind = kind, ...), NULL, version = 2), "gzip")
  writeBin(length(event), output, endian = "big")
  writeBin(event, output)
  flush(output)
}

# Writes a value unless it was written lately, as in a loop, and returns its number.
recent <- list()
values_written <- 0L
number_of <- function(value) {
  for (known in recent) if (identical(known$value, value, num.eq = FALSE)) return(known$number)
  values_written <<- values_written + 1L
  emit("value", number = values_written, value = plain(value))
  if (length(value) > 1) {
    recent <<- utils::head(c(list(list(value = value, number = values_written)), recent), 50)
  }
  values_written
}

stream <- function() get0(".Random.seed", globalenv(), inherits = FALSE)

# Evaluates `code` for the record alone, leaving the script's output and random stream as they were.
aside <- function(code) {
  before <- stream()
  on.exit(if (!is.null(before)) assign(".Random.seed", before, globalenv()))
  tryCatch(suppressMessages(suppressWarnings(code)), error = function(problem) NULL)
}

printout <- function(value) {
  is_shown <- is.object(value) && !inherits(value, "ggplot")
  if (!is_shown || utils::object.size(value) > LARGEST_PRINTED_BYTES) return(NULL)
  previous <- options(digits = 7, width = 80, scipen = 0, max.print = 99999, OutDec = ".")
  on.exit(options(previous))
  aside(enc2utf8(utils::capture.output(print(value))))
}

# The bytes of a PNG of a ggplot, or of what base graphics have just drawn.
figure <- function(value) aside({
  drawn <- if (inherits(value, "ggplot")) value else grDevices::recordPlot()
  previous <- grDevices::dev.cur()
  grDevices::png(path <- tempfile(), 640, 480, res = 100)
  tryCatch(print(drawn), finally = {
    grDevices::dev.off()
    if (previous > 1) grDevices::dev.set(previous)
  })
  as.integer(readBin(path, "raw", file.size(path)))
})

# Lines ---------------------------------------------------------------------------------------------

# Blanks all but the R chunks that are run, so that line numbers stay those of the document.
chunks_of <- function(lines) {
  fences <- grep("^\\s*```", lines)
  code <- character(length(lines))
  for (start in grep("^\\s*```+\\s*\\{[rR][ ,}]", lines)) {
    chunk <- start + seq_len(min(fences[fences > start], length(lines) + 1) - start - 1)
    is_off <- any(grepl("^\\s*#\\|\\s*eval:\\s*false", lines[chunk]))
    if (!is_off && !grepl("eval\\s*=\\s*F", lines[start])) code[chunk] <- lines[chunk]
  }
  code
}

# The line of `call`: of the places that name the function, the one that fits it best.
line_of <- function(name, call) {
  sites <- tokens[tokens$text == name, ]
  if (nrow(sites) == 0) return(statement_lines[1])
  written <- function(id) {
    around <- tokens$parent[match(id, tokens$id)]
    tryCatch(str2lang(utils::getParseText(tokens, around)), error = function(problem) NULL)
  }
  text <- function(parts) vapply(parts, function(part) paste(deparse(part), collapse = ""), "")
  given <- text(as.list(call)[-1])
  is_call <- sites$token == "SYMBOL_FUNCTION_CALL"
  # A pipe gives the call more arguments than were written.
  fits <- is_call & vapply(sites$parent, function(id) all(text(as.list(written(id))[-1]) %in% given), NA)
  inside <- function(lines) sites$line1 >= lines[1] & sites$line1 <= lines[2]
  running <- Filter(function(ref) identical(attr(ref, "srcfile"), source_file), lapply(sys.calls(), attr, "srcref"))
  innermost <- if (length(running)) running[[length(running)]][c(1, 3)] else statement_lines
  best <- order(-(fits | !is_call & inside(statement_lines)), -inside(innermost), -inside(statement_lines))[1]
  if (fits[best] || inside(statement_lines)[best]) sites$line1[best] else statement_lines[1]
}

# Stand-ins -----------------------------------------------------------------------------------------

# A stand-in is a copy of a function that first calls the recorder. It replaces the function on the
# search path but not in its namespace, so it sees the script's calls and no package's.
stand_ins <- list()
depth <- 0      # of recorded calls in progress; the calls that they make are not the script's
pending <- NULL # the call that `run` is making again

stand_in <- function(package, name) {
  key <- paste(package, name)
  if (!is.null(stand_ins[[key]])) return(stand_ins[[key]])
  f <- getExportedValue(package, name)
  is_own <- typeof(f) == "closure" && identical(topenv(environment(f)), asNamespace(package))
  if (name %in% c(PORTED[[package]], METHODS[[package]])) {
    body(f) <- bquote({
      if (.(is_first_entry)(parent.frame())) return(.(run)(.(package), .(name), sys.call(), parent.frame()))
      .(take_arguments)(environment(), sys.function())
      .(body(f))
    })
  } else if (package %in% CLUSTERING && is_own && make.names(name) == name) {
    body(f) <- bquote({
      .(note_lacking)(.(package), .(name), sys.call())
      .(body(f))
    })
  } else {
    return(f)
  }
  stand_ins[[key]] <<- f
  f
}

# A package that does not import a function finds its stand-in too, but that call is not the script's.
is_first_entry <- function(caller) {
  depth == 0 && is.null(pending) && !environmentName(topenv(caller)) %in% CLUSTERING
}

note_lacking <- function(package, name, call) {
  if (depth == 0) emit("lacking", package = package, name = name, line = line_of(name, call))
}

# Makes the call again just as it was written, so that its result records the same "Call:".
run <- function(package, name, call, caller) {
  made <- pending <<- list2env(list(is_generic = name %in% GENERICS, warnings = character()))
  line <- line_of(name, call)
  on.exit({
    depth <<- 0
    pending <<- NULL
    if (!is.null(made$arguments)) write_call(made, package, name, call, line)
  })
  note <- function(condition, field) {
    if (depth > 0) made[[field]] <- c(made[[field]], conditionMessage(condition))
  }
  outcome <- withCallingHandlers(
    withVisible(eval(call, caller)),
    warning = function(condition) note(condition, "warnings"),
    error = function(condition) note(condition, "error")
  )
  made$result <- list(outcome$value)
  if (outcome$visible) outcome$value else invisible(outcome$value)
}

# Evaluates the arguments, whose own calls are recorded first, and then the call begins.
take_arguments <- function(frame, f) {
  if (is.null(pending)) return()
  made <- pending
  pending <<- NULL
  # dplyr looks up weights among the columns, and samples each group apart.
  is_dplyr <- identical(names(formals(f))[1], "tbl")
  if (is_dplyr && eval(quote(!missing(weight) || inherits(tbl, "grouped_df")), frame)) return()
  arguments <- written <- list()
  for (name in names(formals(f))) {
    if (name == "...") {
      arguments <- c(arguments, eval(quote(list(...)), frame))
      written <- c(written, as.list(eval(quote(substitute(list(...))), frame))[-1])
    } else if (!eval(call("missing", as.name(name)), frame)) {
      arguments[name] <- list(get(name, frame))
      written[name] <- list(eval(call("substitute", as.name(name)), frame))
    }
    if (made$is_generic && !(length(arguments) && inherits(arguments[[1]], RESULTS))) return()
  }
  made$arguments <- lapply(arguments, number_of)
  made$written <- lapply(written, plain)
  made$before <- stream()
  depth <<- 1
}

write_call <- function(made, package, name, call, line) {
  after <- stream()
  value <- made$result[[1]]
  is_figure <- inherits(value, "ggplot") || name %in% BASE_FIGURES
  depth <<- 1
  on.exit(depth <<- 0)
  number <- if (!is.null(made$result)) number_of(value)
  if (!is.null(value)) results[[length(results) + 1]] <<- list(value = value, number = number)
  emit("call", package = package, name = name, line = line, code = plain(call),
       arguments = made$arguments, written = made$written, result = number,
       error = if (is.null(made$result)) utils::tail(c("it was interrupted", made$error), 1),
       warnings = made$warnings, before = made$before, after = after, printout = printout(value),
       figure = if (wants_figures && is_figure) figure(value))
}

replace_in <- function(place, package, names) {
  for (name in names) {
    f <- stand_in(package, name)
    if (!is.null(stand_ins[[paste(package, name)]])) {
      if (exists(name, place, inherits = FALSE)) unlockBinding(name, place)
      assign(name, f, place)
    }
  }
}

watch <- function(package, ...) {
  place <- as.environment(paste0("package:", package))
  listed <- c(PORTED[[package]], METHODS[[package]])
  everything <- intersect(ls(place), getNamespaceExports(package))
  replace_in(place, package, if (package %in% CLUSTERING) everything else listed)
}

install_stand_ins <- function() {
  for (package in setdiff(c(names(PORTED), names(METHODS), CLUSTERING), "base")) {
    if (paste0("package:", package) %in% search()) watch(package)
    setHook(packageEvent(package, "attach"), watch)
  }
  # base has no place of its own on the search path, so its stand-ins go just above it.
  above_base <- attach(NULL, length(search()), "rcluster")
  replace_in(above_base, "base", c(PORTED$base, METHODS$base))
  above_base$`::` <- function(pkg, name) {
    stand_in(as.character(substitute(pkg)), as.character(substitute(name)))
  }
}

# The script ----------------------------------------------------------------------------------------

# The variables that a statement changes, such as `df` in rownames(df) <- names.
targets_of <- function(code) {
  if (!is.call(code) || identical(code[[1]], quote(`function`))) return(character())
  inner <- unlist(lapply(as.list(code), function(part) if (is.call(part)) targets_of(part)))
  if (!deparse(code[[1]])[1] %in% c("<-", "=", "<<-", "for", "data", "%<>%") || length(code) < 2) {
    return(inner)
  }
  target <- code[[2]]
  while (is.call(target) && length(target) > 1) target <- target[[2]]
  c(as.character(target)[1], inner)
}

write_statement <- function(code) {
  targets <- as.character(unique(targets_of(code)))
  holding <- function(name) {
    held <- get0(name, globalenv(), inherits = FALSE)
    Find(function(result) identical(result$value, held), results, right = TRUE)$number
  }
  emit("statement", lines = statement_lines, code = plain(code), targets = targets,
       uses = all.names(code, unique = TRUE), holds = Filter(length, sapply(targets, holding, simplify = FALSE)))
}

# Notes the hash of each file that a statement names, before the statement can change it.
write_inputs <- function(lines) {
  texts <- tokens$text[tokens$token == "STR_CONST" & tokens$line1 %in% lines[1]:lines[2]]
  paths <- as.character(unlist(lapply(texts, function(text) aside(str2lang(text)))))
  hash <- if (getRversion() >= "4.5.0") "sha256" else "md5"
  for (path in paths[aside(utils::file_test("-f", paths))]) {
    digest <- getExportedValue("tools", paste0(hash, "sum"))(path)
    emit("input", path = path, hash = paste0(hash, ":", digest))
  }
}

write_end <- function(error = NULL) {
  if (has_ended) return()
  has_ended <<- TRUE
  used <- sort(intersect(CLUSTERING, loadedNamespaces()))
  versions <- vapply(used, function(package) format(utils::packageVersion(package)), "")
  emit("end", error = error, line = statement_lines[1], versions = as.list(versions))
}

run_script <- function(lines, name) {
  source_file <<- srcfilecopy(name, lines)
  statements <- parse(text = lines, srcfile = source_file, keep.source = TRUE)
  tokens <<- utils::getParseData(statements)
  for (i in seq_along(statements)) {
    statement_lines <<- attr(statements, "srcref")[[i]][c(7, 8)]
    results <<- list()
    write_inputs(statement_lines)
    outcome <- withVisible(eval(statements[[i]], globalenv()))
    if (outcome$visible) eval(quote(print(value)), outcome, globalenv())
    write_statement(statements[[i]])
  }
}

main <- function(script, record, seed = "1", figures = "TRUE") {
  content <- readBin(script, "raw", file.size(script))
  lines <- sub("^\ufeff", "", readLines(script, warn = FALSE, encoding = "UTF-8"))
  if (grepl("\\.[rq]md$", script, ignore.case = TRUE)) lines <- chunks_of(lines)
  output <<- file(record, "wb")
  wants_figures <<- as.logical(figures)
  emit("start", format = 1L, script = basename(script), content = as.integer(content),
       seed = as.integer(seed), version = paste(getRversion(), "on", R.version$platform))
  reg.finalizer(recorder, function(...) write_end(), onexit = TRUE)  # the script may call quit()

  Sys.setenv(LANGUAGE = "en")  # in which rcluster gives R's warnings
  options(keep.parse.data = TRUE, device = function(...) {
    grDevices::pdf(NULL)
    grDevices::dev.control("enable")
  })
  set.seed(as.integer(seed))
  install_stand_ins()
  tryCatch(run_script(lines, basename(script)), error = function(problem) {
    write_end(conditionMessage(problem))
    stop(problem)
  })
}

output <- wants_figures <- source_file <- tokens <- results <- NULL
has_ended <- FALSE
statement_lines <- c(1L, 1L)

if (any(startsWith(commandArgs(), "--file="))) {
  if (!length(commandArgs(TRUE)) %in% 2:4) stop("usage: Rscript record.R analysis.R analysis.record")
  invisible(do.call(main, as.list(commandArgs(TRUE))))
} else {
  invisible(recorder)
}

})
