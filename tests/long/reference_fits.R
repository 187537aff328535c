# usage: Rscript reference_fits.R DIRECTORY
# For each case of DIRECTORY/cases.json, writes its table to NAME.csv, and the estimates and standard errors of
# its fixed effects to NAME.json.
invisible(Sys.setlocale("LC_COLLATE", "C")) # Orders factor levels by code point, as Halfturn does.

make_coefficient_table <- function(estimate, covariance) {
  data.frame(name = names(estimate), estimate = unname(estimate), standard_error = unname(sqrt(diag(covariance))))
}

# Maximum likelihood over the coefficients, log(sigma) and log(nu), from least-squares and resistant starts.
fit_student_t <- function(formula, table) {
  frame <- model.frame(formula, table)
  design <- model.matrix(formula, frame)
  response <- model.response(frame) - if (is.null(model.offset(frame))) 0 else model.offset(frame)
  least_squares <- lm(response ~ 0 + design)
  whitening <- t(chol(vcov(least_squares)))
  indices <- seq_len(ncol(design))
  compute_negative_log_likelihood <- function(parameters) {
    residuals <- response - design %*% whitening %*% parameters[indices]
    log_sigma <- parameters[-indices][1]
    -sum(dt(residuals / exp(log_sigma), exp(parameters[-indices][2]), log = TRUE) - log_sigma)
  }
  starts <- list(least_squares, MASS::lqs(design, response, intercept = FALSE))
  optima <- lapply(starts, function(start) {
    initial <- c(solve(whitening, coef(start)), log(mad(residuals(start))), log(4))
    optim(initial, compute_negative_log_likelihood, method = "BFGS", hessian = TRUE,
          control = list(maxit = 5000, reltol = 1e-13))
  })
  optimum <- optima[[which.min(sapply(optima, `[[`, "value"))]]
  stopifnot(optimum$convergence == 0)
  make_coefficient_table(
    setNames(drop(whitening %*% optimum$par[indices]), colnames(design)),
    whitening %*% solve(optimum$hessian)[indices, indices] %*% t(whitening)
  )
}

# polr differentiates numerically, so it gets standardized columns, and its result is transformed back.
fit_ordinal <- function(formula, table) {
  frame <- model.frame(formula, table)
  design <- scale(model.matrix(formula, frame)[, -1, drop = FALSE])
  fit <- MASS::polr(model.response(frame) ~ design, Hess = TRUE, control = list(reltol = 1e-13))
  slopes <- seq_len(ncol(design))
  scales <- attr(design, "scaled:scale")
  transform <- diag(c(1 / scales, rep(1, length(fit$zeta))))
  transform[-slopes, slopes] <- rep(attr(design, "scaled:center") / scales, each = length(fit$zeta))
  make_coefficient_table(
    setNames(drop(transform %*% c(coef(fit), fit$zeta)), c(colnames(design), names(fit$zeta))),
    transform %*% vcov(fit) %*% t(transform)
  )
}

fit_categorical <- function(formula, table) {
  fit <- nnet::multinom(formula, table, Hess = TRUE, trace = FALSE, maxit = 5000, reltol = 1e-14)
  stopifnot(fit$convergence == 0)
  # vcov() takes a generalized inverse, which drops the directions of badly scaled columns.
  make_coefficient_table(setNames(c(t(coef(fit))), rownames(fit$Hessian)), solve(fit$Hessian))
}

get_family <- function(case) {
  switch(case$family, gaussian = gaussian(), poisson = poisson(), gamma = Gamma("log"),
         bernoulli = , binomial = binomial(if (case$link == "") "logit" else case$link))
}

fit_multilevel <- function(case, formula, table) {
  control <- lme4::glmerControl(optimizer = "bobyqa")
  fit <- switch(case$family,
    gaussian = lme4::lmer(formula, table),
    negbinomial = lme4::glmer.nb(formula, table, control = control),
    lme4::glmer(formula, table, get_family(case), control = control)
  )
  make_coefficient_table(lme4::fixef(fit), as.matrix(vcov(fit)))
}

fit_glm <- function(case, formula, table) {
  arguments <- list(formula, data = table, weights = table[[case$weights]])
  fit <- switch(case$family,
    gaussian = lm(formula, table),
    negbinomial = MASS::glm.nb(formula, table),
    binomial = do.call(glm, c(arguments, list(family = get_family(case)))),
    glm(formula, get_family(case), table)
  )
  # summary.glm() estimates the gamma's dispersion by moments, not by maximum likelihood.
  covariance <- if (case$family == "gamma") vcov(fit, dispersion = MASS::gamma.dispersion(fit)) else vcov(fit)
  make_coefficient_table(coef(fit), covariance)
}

fit_reference <- function(case, table) {
  formula <- as.formula(case$formula)
  # Halfturn's weights are frequencies, whereas those of lm() are precisions.
  if (case$weights != "" && case$family != "binomial") table <- table[rep(seq_len(nrow(table)), table[[case$weights]]), ]
  if (grepl("|", case$formula, fixed = TRUE)) return(fit_multilevel(case, formula, table))
  switch(case$family,
    student_t = fit_student_t(formula, table),
    ordinal = fit_ordinal(formula, table),
    categorical = fit_categorical(formula, table),
    fit_glm(case, formula, table)
  )
}

setwd(commandArgs(trailingOnly = TRUE))
cases <- jsonlite::read_json("cases.json")
for (name in names(cases)) {
  message(name)
  set.seed(1)
  table_path <- paste0(name, ".csv")
  write.csv(as.data.frame(eval(str2lang(cases[[name]]$table))), table_path, row.names = FALSE)
  coefficients <- fit_reference(cases[[name]], read.csv(table_path, stringsAsFactors = TRUE))
  jsonlite::write_json(coefficients, paste0(name, ".json"), digits = NA)
}
