// Classification by distributed representation. Needs the standard library alone.
#pragma once

#include "classifier.hpp"
#include "ensemble.hpp"
#include "index.hpp"
#include "load.hpp"
#include "predict.hpp"
#include "rank.hpp"
#include "reference.hpp"
#include "series.hpp"
