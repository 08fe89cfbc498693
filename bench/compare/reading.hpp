// Runs a benchmark program and reads its result line.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

struct Reading {
  double seconds = 0;
  double rate = 0;
  std::string unit;
};

inline std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

// A workload that computes a wrong result exits with an error, so it never yields a reading.
inline Reading run(const std::string& command) {
  std::FILE* output = popen(command.c_str(), "r");
  if (output == nullptr) throw std::runtime_error("cannot start " + command);
  std::string text;
  for (int letter = 0; (letter = std::fgetc(output)) != EOF;) text += static_cast<char>(letter);
  std::string name;
  Reading reading;
  if (pclose(output) != 0 || !(std::istringstream(text) >> name >> reading.seconds >> reading.rate >> reading.unit)) {
    throw std::runtime_error(fmt::format("{} failed\n{}", command, text));
  }
  return reading;
}

inline double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}
