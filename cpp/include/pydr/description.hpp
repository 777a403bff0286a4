// What a model keeps for its users, apart from what it has learnt.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace pydr {

struct Description {
    /// Empty, or a name for each feature.
    std::vector<std::string> feature_names;
    /// False if the names stand for a data frame's labels of another type, such as numbers.
    bool names_are_text = true;
    /// Free text that travels with the model.
    std::map<std::string, std::string> notes;
};

} // namespace pydr
