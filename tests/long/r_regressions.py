"""Regressions on the tables of R's packages, which test_r_regressions.py fits with Halfturn and with R."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """`table` is an R expression, and `weights` the name of a column."""

    family: str
    table: str
    formula: str
    link: str = ""
    weights: str = ""


@dataclass(frozen=True)
class Deviation:
    """Ranges, in R's standard errors, that replace the usual ones for a parameter."""

    cause: str
    sd_ratio_range: tuple[float, float]
    shift_range: tuple[float, float] | None = None


def make_cases(family, **arguments):
    return {f"{family}_{name}": Case(family, *values) for name, values in arguments.items()}


STATES = "data.frame(state.x77, region = state.region)"
RETURNS = "diff(log(EuStockMarkets))"
SATISFACTION = 'factor(Sat, levels = c("Low", "Medium", "High"))'
CRIMINALS = 'as.data.frame(as.table(crimtab), responseName = "count")'

CASES = {
    **make_cases(
        "gaussian",
        mtcars=("mtcars", "mpg ~ wt + hp"),
        trees=("trees", "log(Volume) ~ log(Girth) + log(Height)"),
        cars_origin=("cars", "dist ~ 0 + speed"),
        cats_origin=("MASS::cats", "Hwt ~ 0 + Bwt"),
        beaver_cell_means=("beaver2", "temp ~ 0 + factor(activ)"),
        morley_cell_means=("transform(morley, Speed = Speed + 299000)", "Speed ~ 0 + factor(Expt)"),
        iris_cell_means=("iris", "Sepal.Length ~ 0 + Species + Petal.Length"),
        boston=("MASS::Boston", "medv ~ ."),
        savings=("LifeCycleSavings", "sr ~ pop15 + pop75 + dpi + ddpi"),
        longley=("longley", "Employed ~ ."),
        anorexia_offset=("MASS::anorexia", "Postwt ~ Prewt + Treat + offset(Prewt)"),
        whiteside=("MASS::whiteside", "Gas ~ Insul * Temp"),
        rock=("rock", "perm ~ area + peri + shape"),
        states=(STATES, "I(1000 * Population) ~ Area + Income"),
        criminals_weights=(CRIMINALS, "Var1 ~ Var2", "", "count"),
        quakes=("quakes", "mag ~ poly(depth, 2) + stations"),
        huron=("data.frame(level = c(LakeHuron), year = c(time(LakeHuron)))", "level ~ year"),
        sleep_slopes=("lme4::sleepstudy", "Reaction ~ Days + (Days | Subject)"),
        sleep_slopes_in_years=(
            "transform(lme4::sleepstudy, Years = Days / 365)",
            "Reaction ~ Years + (Years | Subject)",
        ),
        dyestuff=("lme4::Dyestuff", "Yield ~ 1 + (1 | Batch)"),
        penicillin=("lme4::Penicillin", "diameter ~ 1 + (1 | plate) + (1 | sample)"),
        orthodont_slopes=("nlme::Orthodont", "distance ~ age + Sex + (age | Subject)"),
        chicks_slopes=("ChickWeight", "weight ~ Time + (Time | Chick)"),
        oxboys_slopes=("nlme::Oxboys", "height ~ age + (age || Subject)"),
        cake=("lme4::cake", "angle ~ recipe + temp + (1 | recipe:replicate)"),
        stools_cell_means=("nlme::ergoStool", "effort ~ 0 + Type + (1 | Subject)"),
    ),
    **make_cases(
        "student_t",
        boston=("MASS::Boston", "medv ~ lstat + rm + tax"),
        stackloss=("stackloss", "stack.loss ~ ."),
        hills=("MASS::hills", "time ~ dist + climb"),
        phones=("MASS::phones", "calls ~ year"),
        returns_origin=(RETURNS, "DAX ~ 0 + FTSE"),
        returns_offset=(RETURNS, "DAX ~ SMI + offset(CAC)"),
        cats_cell_means=("MASS::cats", "Hwt ~ 0 + Sex + Bwt"),
        newcomb=("data.frame(seconds = 24.8e-6 + 1e-9 * MASS::newcomb)", "seconds ~ 1"),
    ),
    **make_cases(
        "bernoulli",
        birthwt=("MASS::birthwt", "low ~ age + lwt + factor(race) + smoke + ht + ui"),
        birthwt_offset=("MASS::birthwt", "low ~ smoke + offset(-log(lwt))"),
        pima_probit=("MASS::Pima.tr", "type ~ .", "probit"),
        pima_origin=("MASS::Pima.te", "type ~ 0 + glu + bp"),
        infert_cell_means=("infert", "case ~ 0 + education + spontaneous + induced"),
        biopsy=("MASS::biopsy", "class ~ V1 + V3 + V6"),
        mtcars=("mtcars", "am ~ wt"),
        urine=("boot::urine", "r ~ gravity + ph + calc"),
        titanic_weights=("Titanic", "Survived ~ Class + Sex + Age", "", "Freq"),
        bacteria=("MASS::bacteria", "y ~ trt + I(week > 2) + (1 | ID)"),
        aggression_probit=("lme4::VerbAgg", "r2 ~ Anger + Gender + btype + situ + (1 | id)", "probit"),
    ),
    **make_cases(
        "binomial",
        menarche=("MASS::menarche", "cbind(Menarche, Total - Menarche) ~ Age"),
        menarche_probit=("MASS::menarche", "cbind(Menarche, Total - Menarche) ~ Age", "probit"),
        esoph=("esoph", "cbind(ncases, ncontrols) ~ alcgp + tobgp"),
        admissions_cell_means=(
            'reshape(as.data.frame(UCBAdmissions), direction = "wide", timevar = "Admit", '
            'idvar = c("Gender", "Dept"))',
            "cbind(Freq.Admitted, Freq.Rejected) ~ 0 + Dept + Gender",
        ),
        snails_weights=(
            "transform(MASS::snails, proportion = Deaths / N)",
            "proportion ~ Species + Exposure + Rel.Hum + Temp",
            "probit",
            "N",
        ),
        cbpp=("lme4::cbpp", "cbind(incidence, size - incidence) ~ factor(period) + (1 | herd)"),
        hearing_slopes=(
            "transform(MASS::OME, Loud = (Loud - 45) / 10)",
            "cbind(Correct, Trials - Correct) ~ Loud + Noise + (Loud | ID)",
        ),
    ),
    **make_cases(
        "poisson",
        warpbreaks=("warpbreaks", "breaks ~ wool * tension"),
        insurance_offset=(
            "MASS::Insurance",
            "Claims ~ factor(District) + Group + Age + offset(log(Holders))",
        ),
        ships_offset=(
            "subset(MASS::ships, service > 0)",
            "incidents ~ type + factor(year) + factor(period) + offset(log(service))",
        ),
        doctors_cell_means=("boot::breslow", "y ~ 0 + factor(age) + smoke + offset(log(n))"),
        sprays_cell_means=("InsectSprays", "count ~ 0 + spray"),
        quakes_origin=("quakes", "stations ~ 0 + mag"),
        seatbelts=("Seatbelts", "drivers ~ kms + PetrolPrice + law"),
        epilepsy=("MASS::epil", "y ~ lbase * trt + lage + V4 + (1 | subject)"),
        epilepsy_slopes=("MASS::epil", "y ~ lbase + trt + period + (period | subject)"),
        ticks=("lme4::grouseticks", "TICKS ~ factor(YEAR) + scale(HEIGHT) + (1 | BROOD) + (1 | LOCATION)"),
    ),
    **make_cases(
        "negbinomial",
        quine=("MASS::quine", "Days ~ Eth + Sex + Age + Lrn"),
        quine_cell_means=("MASS::quine", "Days ~ 0 + Age"),
        traffic=("MASS::Traffic", "y ~ limit + factor(year) + day"),
        seatbelts_offset=("Seatbelts", "drivers ~ PetrolPrice + law + offset(log(kms))"),
        passengers=(
            "data.frame(count = 1000 * c(AirPassengers), year = c(time(AirPassengers)))",
            "count ~ year",
        ),
        epilepsy=("MASS::epil", "y ~ lbase + trt + (1 | subject)"),
    ),
    **make_cases(
        "gamma",
        trees=("trees", "Volume ~ log(Girth) + log(Height)"),
        ozone=("airquality", "Ozone ~ Solar.R + Wind + Temp"),
        leukaemia=("MASS::leuk", "time ~ ag + log(wbc)"),
        states_cell_means=(STATES, "Area ~ 0 + region"),
        mammals=("MASS::mammals", "brain ~ log(body)"),
        cats_offset=("transform(MASS::cats, Hwt = Hwt / 1e6)", "Hwt ~ Sex + offset(log(Bwt))"),
        cars_origin=("cars", "dist ~ 0 + log(speed)"),
        criminals_weights=(CRIMINALS, "Var2 ~ Var1", "", "count"),
    ),
    **make_cases(
        "ordinal",
        housing_weights=("MASS::housing", f"{SATISFACTION} ~ Infl + Type + Cont", "", "Freq"),
        exercise=("MASS::survey", 'factor(Exer, levels = c("None", "Some", "Freq")) ~ Sex + Height + Pulse'),
        occupations_weights=("occupationalStatus", "factor(destination) ~ origin", "", "Freq"),
        airbags=(
            "MASS::Cars93",
            'factor(AirBags, levels = c("None", "Driver only", "Driver & Passenger")) ~ Price + Weight',
        ),
        aggression=("lme4::VerbAgg", 'factor(resp, levels = c("no", "perhaps", "yes")) ~ Anger + btype'),
    ),
    **make_cases(
        "categorical",
        housing_weights=("MASS::housing", f"{SATISFACTION} ~ Infl + Type + Cont", "", "Freq"),
        eyes_cell_means=("HairEyeColor", "Eye ~ 0 + Hair", "", "Freq"),
        exercise=("MASS::survey", "Exer ~ Sex + Height + Pulse"),
        iris=("iris", "Species ~ Sepal.Width"),
        glass=("MASS::fgl", "type ~ Al"),
    ),
}

# These ranges enclose the posterior under the same priors, by sequential Monte Carlo or by quadrature.
STACKLOSS = (
    "21 rows barely determine nu. The likelihood has a narrow peak at nu = 1.1, where R's standard errors "
    "are taken, whereas under nu's default prior the posterior has most of its mass at 3 < nu < 46."
)
HILLS = "With 35 rows and nu = 1.4, the likelihood is skewed, and much wider than its curvature at the peak."
PHONES = "With 24 rows and nu = 0.36, the likelihood has a narrow peak and heavy tails."

DEVIATIONS = {
    "student_t_stackloss": {
        "(Intercept)": Deviation(STACKLOSS, (2.7, 3.6), (-0.75, -0.15)),
        "Air.Flow": Deviation(STACKLOSS, (2.6, 3.4), (-2.1, -1.45)),
        "Water.Temp": Deviation(STACKLOSS, (2.7, 3.6), (4.35, 5.0)),
        "Acid.Conc.": Deviation(STACKLOSS, (2.5, 3.4), (-1.6, -0.95)),
    },
    "student_t_hills": {
        "(Intercept)": Deviation(HILLS, (1.1, 1.45)),
        "dist": Deviation(HILLS, (1.6, 2.2), (-0.85, -0.35)),
        "climb": Deviation(HILLS, (1.3, 1.8), (0.35, 0.85)),
    },
    "student_t_phones": {
        "(Intercept)": Deviation(PHONES, (1.8, 2.45)),
        "year": Deviation(PHONES, (1.95, 2.6)),
    },
}

KNOWN_FAILURES = {
    "categorical_glass": (
        "The default priors shrink every contrast with the reference category, which has 13 rows, by "
        "0.6 to 0.8 standard errors."
    ),
}
