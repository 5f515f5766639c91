"""The numbers that shape what is learned, each with its reason. They are the same for all data.

Sizes of samples, and guards against dividing by zero, stand where they are used. Signals are in
standard units here, and times are in steps.
"""

MOST_CONCEPTS = 64
"""A step costs in proportion to them, and RMLE to their square."""

# Scale and outliers

LASTING = 9
"""A value that holds for most of this many steps is real, however far out it is."""
REACH = 3.0
"""A value this many times farther out than any that lasts is an outlier."""
TAILS = 6.0
"""Degrees of freedom of every Student-t density: one bad step must not outweigh many good ones."""

# Features

LONGEST_FILTER = 64
"""Longer ones found nothing more. Slower motion shows in the levels that a signal visits."""
FILTERS = 56
"""For each octave of length, shared among the signals. A lone signal needs many to show a shape."""
LEVELS = 6
"""Thresholds across each signal's range."""
PAIRS = 3
"""Pairs of signals that are filtered together, so that their relative phase shows."""

# Finding concepts in windows

WINDOWS_A_RUN = 6
"""Fewer would blur a run's ends, and more would each hold less of a cycle."""
LEVEL_WEIGHT, PAIR_WEIGHT = 0.5, 0.25
"""Of all levels, and all pairs, against single signals' filters, which say most."""
SHRINKAGE = 0.88
"""Of the windows' noise covariance towards the identity, as there are few windows to a feature."""
DIMENSIONS = 12
"""Leading directions that are kept. The rest are noise."""
SWITCH_COST = 1.2
"""What a switch must gain, in mean squared residuals of a window, so that runs are not cut up."""
MOST_PARTS = 10
"""In one division of windows. More concepts than this are told apart by their levels."""
SEPARATION_WEIGHT = 3.2
"""A division's vote goes as this power of its d', so real clusters outvote cuts through one."""
ONE_OFF_WEIGHT = 1.5
"""Against parts that never recur: a few long stretches can always be told apart."""
SHORT_WINDOW = 5.0
"""Against windows shorter than this, in which coarse readings pass for clusters."""
TOO_LONG, TOO_SHORT = 3.0, 1.5
"""Powers by which a vote falls as a division's runs depart from the user's timescale."""
PARAMETER_COST = 1.35
"""Nats that a part's autoregression must gain for each parameter. Parts of noise gain about 1."""

# Finding concepts in levels and in switching functions

CLEAR_GAP, EVEN_GAP = 4.4, 3.2
"""The d' between two held levels that are two concepts, and between halves of one even range."""
LEAST_HOLD = 8
"""A level that is held for less is a phase or a transient."""
PHASES = 4
"""So is anything that lasts this many times less than the timescale."""
PERIODIC = 3.0
"""And so are short runs that come round with a period, by this many standard errors."""
SLIVER = 0.2
"""Where two divisions cross, a cell with less than this share of both is a blurred edge."""
RECURRENCES = 3
"""Runs that show a level's spread. With fewer, a gap must be wider, as it may be chance."""
PLATEAU_RESIDUAL = 0.1
"""Signals that only hold and jump are divided until levels leave this share of their variance."""
JUMP = 0.4
"""At most of their switches, such signals go this share of the way in one step."""
PLATEAU_GAP = 2.7
"""The usual jump is this many times what the levels leave. A drift's is about 2."""
LEAST_PLATEAU = 6
"""Levels that last less on the mean only quantise a fast or noisy signal."""
PLATEAU_SWITCH_COST = 3.0
"""As SWITCH_COST, but for single steps, which are noisier than windows."""
FUNCTION_GAIN = 2.0
"""Switching functions are believed if each errs this many times less than a single one..."""
FUNCTION_NOISE = 4.0
"""...and at most this many times more than the best, as all that is left is noise."""

# Marks

CLAIM = 0.1
"""A concept that holds this share of a name's marks is that name's. Less is a sloppy end."""

# States and their networks

MOST_STATES = 4
"""Of one concept: the quarters of a cycle."""
STATE_STEPS = 100
"""The least that a state is fitted to, unless it is its concept's only one."""
STATE_SPREAD = 0.1
"""A concept whose signals move less than this variance has one state."""
REGION_BLUR = 0.01
"""Variance that every region has beyond its own: another run is never quite the same."""
WANDERING = 4.0
"""How steeply a region widens in a signal, such as a pose, that was elsewhere early and late."""
UNITS = 8
"""Cosine units of a network that needs any."""

# Labels

FILTERS_A_RUN, MEMORIES_A_RUN = 10, 32
"""How many of the discriminant's longest filter, and of its memory, fit in a run. Both delay it."""
RIDGE = 0.3
"""Of the discriminant, as a share of each feature's variance, so that it carries to other runs."""
NOVELTY, RECOVERY = 1e-4, 0.02
"""The chance at each step of meeting something unfamiliar, and of leaving it."""
ODD_STEP = 3.0
"""The most that one step counts towards "unfamiliar", in nats. A glitch is no new behaviour."""
ODD_SURPRISE = 3.0
"""A step that the networks miss by more than one in a thousand counts towards it."""
FAMILIAR, LEAST_LIMIT = 1.5, 6.0
"""A step is familiar up to this many times the training steps' distance, or this many spreads."""
HYSTERESIS = 3.0
"""The odds at which the live label gives way to another, so that a near tie does not flicker."""

# Adapting

STEP_SIZE = 0.004
"""Of RMLE: it follows a change within a few hundred steps of a state."""
MOST_JITTER = 0.03
"""A read-out of many inputs takes smaller steps, so that they add at most this share of error."""
LEAST_VARIANCE, MOST_VARIANCE = 0.5, 100.0
"""Relative to the trained ones. A long stillness must not make all motion a surprise."""
SENSOR_DRIFT = 0.02
"""A variance. Regions this tight move a sensor's offset by a full step, and broad ones less."""
OWN_DRIFT = 0.25
"""One concept's place and transitions take this share of a step, lest it creep over a neighbour."""
