// Classification by distributed representation. Needs the standard library alone.
#pragma once

#include "classifier.hpp"
#include "index.hpp"
#include "rank.hpp"
#include "reference.hpp"
