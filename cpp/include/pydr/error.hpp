// What the library throws. Running out of memory is std::bad_alloc, as anywhere else.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>

namespace pydr {

class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A request that was refused because it cannot fit in this machine's memory.
class TooLarge : public Error {
public:
    using Error::Error;
};

/// The operating system could not read or write a file.
class FileError : public Error {
public:
    FileError(int error_number, std::string file)
        : Error(std::generic_category().message(error_number) + ": " + file), number(error_number),
          path(std::move(file)) {}

    int number;
    std::string path;
};

namespace detail {

template <class Exception = Error, class... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... parts) {
    std::ostringstream message;
    (message << ... << parts);
    throw Exception(message.str());
}

} // namespace detail
} // namespace pydr
