// A user's text file, line by line.
#pragma once

#include <istream>
#include <string>

namespace tilehost::check {

// Lines end as they do for GCC: with LF, CR LF or CR. A byte order mark is dropped. False once there are no more.
inline bool read_line(std::istream& file, std::string& line) {
  line.clear();
  char letter = 0;
  while (file.get(letter) && letter != '\n' && letter != '\r') line += letter;
  const bool found = file || !line.empty();
  if (letter == '\r' && file.peek() == '\n') file.ignore();
  if (line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
  return found;
}

}  // namespace tilehost::check
