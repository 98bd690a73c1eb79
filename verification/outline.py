"""For a report's first page: the paper's setting, and its numbered results in our own words."""

SETTING = r"""
The signal $x_*$ is a vector of norm 1 in dimension $d$. Each step of SGD draws a fresh $a$, uniform
on the sphere of radius $\sqrt{d}$, sees $|\langle a, x_* \rangle|$, and moves the iterate $x$ by
$-\eta\,g\,a/d$. Here $g = p - \operatorname{sign}(p)\,|y|$, and $\eta = 1$ unless a claim says
otherwise. Constants such as $C$ have the values that each claim gives them.

- $p = \langle a, x \rangle$, and $y = u = \langle a, x_* \rangle$. $v$ is the part of $a$ along
  $x - s\,x_*$.
- $r = \|x\|$ is the norm and $s = \langle x, x_* \rangle$ the overlap, with the values $r_0$ and
  $s_0$ at the start. $t = \sqrt{r^2 - s^2}$, $\cos\theta = s/r$ and $W = r^2 - 1$.
- The *state* is $(r^2, s)$. A pair of numbers in a title is a state. The *equator* is $s = 0$, and
  the *saddle* is $(1, 0)$.
- One step moves the state by $(\alpha, \beta)/d$. The means $\bar\alpha$ and $\bar\beta$ are the
  *drift*. A prime marks a value after one step.
- $\Psi = r^2 - 2|s| + 1$ is the squared distance to the nearer of $\pm x_*$. The *basin* is
  $\Psi \le 0.2$, and $\tau$ is the first step in it.
- $\lambda = 4/\pi - 1$ is the rate at which $s$ grows at the saddle.
- $\mathcal{A}$ is the event that $p$ and $y$ differ in sign, and $\mathbf{1}_{\mathcal{A}}$ its
  indicator.
- $D(\epsilon, w)$ is the set of states with $|s| \le 1 - \epsilon$ and $|r^2 - 1| \le w$. The paper
  writes $\eta(\epsilon)$ for the width $w$.
- In *phase 1* the norm nears 1, in *phase 2* the overlap grows, and *phase 3* is in the basin. An
  *epoch* is a stretch of $B$ steps. In a claim on batches, $B$ is their size.
- $k$ counts the steps, and in a claim on the ODE $t$ is the time $k/d$. $\mathbb{P}$ is a
  probability, $\mathbb{E}$ a mean, and $\partial_s$ the derivative in $s$.
- $z$ is standard normal noise in a measurement, of size $\sigma$. Elsewhere $\sigma$ is a standard
  deviation. $\Phi$ is the standard normal distribution function.
- $\rho_\epsilon(X)$ is the *soft threshold*, which moves $X$ toward 0 by $\epsilon$, and no further
  than 0. $\hat{s}$ is the thresholded Gaussian process that $s$ is compared with, and $\sigma_B$
  the size of its noise in one epoch.
- $F_X$ is the distribution function of $X$, and $d_K(X, Y) = \sup |F_X - F_Y|$ the Kolmogorov
  distance. $X \succeq_\delta Y$ says that $X$ *dominates* $Y$ up to the error $\delta$:
  $\sup (F_X - F_Y) \le \delta$.

A lemma on general laws or processes gives its letters meanings of its own. There, *ever* means at
some step.
"""

_INFERRED = " (its number is inferred)"
RESULTS = {
    "Theorem 1.2": "The main theorem: from any start, linear convergence sets in",
    "Theorem 2.1": "The norm and the overlap form a Markov chain",
    "Lemma 2.2": "The drift in closed form",
    "Lemma 2.3": "The drift of the overlap lies between two multiples of it, for ε = 0.1",
    "Lemma 2.3, any other ε": "Its lower bound holds on some D(ε, w) for every ε > 0",
    "Lemma 3.1": "The norm comes near 1",
    "Lemma 3.2": "A maximal Bernstein inequality",
    "Lemma 3.4": "The same for a contracting process",
    "Lemma 3.5": "The norm stays near 1",
    "Theorem 4.1": "The iterate leaves the equator",
    "Lemma 4.2": "The overlap moves little in an epoch",
    "Lemma 4.3": "An epoch is close to one batch update",
    "Lemma 4.5": "An epoch dominates a Gaussian step",
    "Lemma 4.6": "Many epochs dominate a Gaussian process" + _INFERRED,
    "Lemma 5.1": "The second and fourth moments after one step" + _INFERRED,
    "Lemma 5.2": "The moments of a thresholded increment" + _INFERRED,
    "Lemma 5.3": "Recursions for those moments" + _INFERRED,
    "Theorem 6.1": "From a constant overlap, the iterate reaches the basin",
    "Lemma 6.2": "The Euler path reaches the basin" + _INFERRED,
    "Lemma 6.3": "The chain stays near that path" + _INFERRED,
    "Lemma A.1": "The law of a step depends on the state alone" + _INFERRED,
    "Lemma A.2": "Moments on the event that two signs differ" + _INFERRED,
    "Lemma B.1": "The increments are subexponential",
    "Lemma C.1": "The drift is Lipschitz" + _INFERRED,
    "Lemma D.1": "Its statement was not available" + _INFERRED,
    "Lemma D.2": "Dominance in terms of distribution functions" + _INFERRED,
    "Lemma D.3": "Dominance is transitive",
    "Lemma D.4": "Its statement was not available",
    "Lemma D.5": "Close laws dominate each other",
    "Lemma D.6, first part": "A thresholded Gaussian rises with its mean",
    "Lemma D.6, second part": "The comparison kernel is monotone",
    "Lemma E.1": "A bound on discounted sums",
    "Lemma E.2": "A discrete Grönwall inequality",
    "Lemma F.1": "Chernoff's bound for adapted trials",
    "Lemma F.2": "Soft thresholding lowers moments",
}
