#include "tools/remir/lsp/surroundings.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "dsl/syntax/cursor.h"
#include "dsl/syntax/expression.h"
#include "engine/base/text.h"
#include "engine/match/opcode_glob.h"

namespace remir::lsp {
namespace {

bool starts_with_item_keyword(std::string_view text) {
  return std::ranges::count(kItemKeywords, text.substr(0, syntax::word_length(text))) != 0;
}

std::string_view item_around(std::string_view text, const char* place) {
  if (text.starts_with("\xef\xbb\xbf") && place != text.begin()) text.remove_prefix(3);
  const char *start = text.begin(), *line = text.begin();
  for (; line < text.end(); line = next_line(line, text.end())) {
    if (!starts_with_item_keyword({line, text.end()})) continue;
    if (line > place) break;
    start = line;
  }
  return {start, line};
}

bool is_name(std::string_view word) { return syntax::name_length(word) != 0; }
bool is_capitalised(std::string_view word) {
  return word.starts_with("${") || word.starts_with("*_") ||
         (!word.empty() && std::isupper(word[0] & 0xff) != 0);
}

// 0 for a mark of punctuation.
size_t wordlike_length(std::string_view text, bool takes_hyphens) {
  const std::string_view line = trim(text.substr(0, text.find('\n')));
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with('"'))
    return syntax::string_length(text) != 0 ? syntax::string_length(text) : line.size();
  const bool has_sign = syntax::word_length(text) == 0 && text.find_first_of("%$.") == 0;
  const char joint = is_capitalised(text) ? '*' : takes_hyphens && is_name(text) ? '-' : '_';
  size_t length = has_sign ? 1 : 0;
  while (const size_t more =
             text.substr(length).starts_with(joint) ? 1 : syntax::word_length(text.substr(length)))
    length += more;
  return length;
}

// `V_MUL_${T}_e64` becomes `V_MUL_*_e64`.
std::string as_glob(std::string_view name) {
  std::string glob(take_until(name, '$'));
  while (!name.empty()) {
    take_until(name, '}');
    glob.append("*").append(take_until(name, '$'));
  }
  return glob;
}

}  // namespace

Surroundings::Surroundings(std::string_view text, const char* place) {
  read_words(item_around(text, place), place);
  find_brackets();
  is_at_left_edge_ = focus().begin() == text.begin() || focus().begin()[-1] == '\n';
}

void Surroundings::read_words(std::string_view item, const char* place) {
  const bool takes_hyphens =
      item.starts_with("pass") || item.starts_with("test") || item.starts_with("group");
  bool starts_line = true;
  const auto add = [&](std::string_view text, bool is_focus) {
    if (is_focus) focus_ = static_cast<int>(words_.size());
    words_.push_back({.text = text, .starts_line = std::exchange(starts_line, false)});
  };
  for (std::string_view rest = item;;) {
    const size_t length = wordlike_length(rest, takes_hyphens);
    const char* end = rest.begin() + length;
    // Between `cpu` and `.generation`, it is the second.
    const bool yields = place == end && wordlike_length({end, item.end()}, takes_hyphens) > 1;
    const bool is_focus = focus_ < 0 && place >= rest.begin() && place <= end && !yields;
    if (is_focus || (length != 0 && !rest.starts_with("//"))) add(rest.substr(0, length), is_focus);
    if (rest.empty()) break;
    if (length == 0 && !is_blank(rest[0]) && rest[0] != '\n') add(rest.substr(0, 1), false);
    starts_line |= rest[0] == '\n';
    rest.remove_prefix(std::max<size_t>(length, 1));
  }
}

void Surroundings::find_brackets() {
  int opener = -1;
  // For each depth, whether the next brace there starts a body.
  std::vector<bool> awaits_body{keyword() != "pattern"};
  for (Word& word : words_) {
    const std::string_view text = word.text;
    if ((text == ")" || text == "]" || text == "}") && opener >= 0) {
      word.opener = opener;
      opener = words_[opener].opener;
      awaits_body.pop_back();
      continue;
    }
    word.opener = opener;
    if (word.starts_line && opener >= 0) awaits_body.back() = false;
    if (text == "if" || text == "else" || text == "for") awaits_body.back() = true;
    if (text == "{") word.opens_fields = keyword() != "test" && !awaits_body.back();
    if (text == "{") awaits_body.back() = false;
    if (text != "(" && text != "[" && text != "{") continue;
    opener = static_cast<int>(&word - words_.data());
    awaits_body.push_back(false);
  }
}

std::string_view Surroundings::text_at(int index) const {
  return index >= 0 && std::cmp_less(index, words_.size()) ? words_[index].text : "";
}

bool Surroundings::is_in_mir() const {
  for (int opener = words_[focus_].opener; opener >= 0; opener = words_[opener].opener) {
    if (text_at(opener - 1) == "given" || text_at(opener - 1) == "expect") return keyword() == "test";
  }
  return false;
}

bool Surroundings::is_key_at(int index) const {
  const int opener = words_[index].opener;
  return opener >= 0 && words_[opener].opens_fields && (index - 1 == opener || text_at(index - 1) == ",");
}

bool Surroundings::is_label_at(int index) const {
  return is_name(text_at(index)) && text_at(index + 1) == ":" && !is_key_at(index);
}

bool Surroundings::is_key() const { return is_key_at(focus_) && (focus().empty() || is_name(focus())); }

int Surroundings::fields_around() const {
  int opener = words_[focus_].opener;
  while (opener >= 0 && !words_[opener].opens_fields) opener = words_[opener].opener;
  return opener;
}

std::string_view Surroundings::current_key() const {
  const int opener = fields_around();
  for (int index = focus_ - 1; opener >= 0 && index > opener; --index) {
    if (words_[index].opener == opener && is_key_at(index)) return text_at(index);
  }
  return "";
}

std::vector<std::string_view> Surroundings::given_keys() const {
  std::vector<std::string_view> keys;
  for (int index = 0; std::cmp_less(index, words_.size()); ++index) {
    const bool has_value = text_at(index + 1) == ":" || text_at(index + 1) == "?";
    if (index != focus_ && words_[index].opener == words_[focus_].opener && is_key_at(index) && has_value)
      keys.push_back(text_at(index));
  }
  return keys;
}

// `last` is the word that ends an opcode, a list of them, or the label of a matched line.
void Surroundings::add_opcode_names(int last, const CheckedFile& file,
                                    std::vector<std::string_view>& names) const {
  const std::string_view word = text_at(last);
  if (word == "]") {
    for (int index = words_[last].opener + 1; index < last; ++index) names.push_back(text_at(index));
  } else if (const NamedItem* list = file.find_item(word, {"list"})) {
    for (const Word& each : Surroundings(list->file->text(), list->name.begin()).words_)
      names.push_back(each.text);
  } else {
    names.push_back(word);
  }
  for (int label = 0; label < last; ++label) {
    if (text_at(label) != word || !is_label_at(label)) continue;
    // Its opcode follows the results and the flags.
    int index = label + 2;
    while (index < last && text_at(index) != "]" && text_at(index + 1) != "{" &&
           !(is_capitalised(text_at(index)) && words_[index].opener == words_[label].opener))
      ++index;
    if (index < last) add_opcode_names(index, file, names);
    return;
  }
}

std::vector<const OpcodeInfo*> Surroundings::opcodes(const CheckedFile& file) const {
  const int opener = fields_around();
  std::vector<std::string_view> names;
  if (opener >= 0) add_opcode_names(opener - (text_at(opener - 1) == "with" ? 2 : 1), file, names);
  std::vector<const OpcodeInfo*> found;
  for (const std::string_view name : names) {
    if (!is_capitalised(name)) continue;
    if (const OpcodeInfo* opcode = file.description()->find_opcode(name)) found.push_back(opcode);
    const std::string glob = as_glob(name);
    if (glob.find('*') == std::string::npos) continue;
    for (const OpcodeInfo& opcode : file.description()->opcodes) {
      if (opcode.cpus != 0 && is_like(opcode.name.view(), glob)) found.push_back(&opcode);
    }
  }
  return found;
}

std::string_view Surroundings::list_head() const {
  int index = focus_ - 1;
  while (text_at(index) == ",") index -= 2;
  return text_at(index);
}

std::vector<std::string_view> Surroundings::local_names() const {
  std::vector<std::string_view> names;
  for (int index = 2; std::cmp_less(index, words_.size()); ++index) {
    const std::string_view word = text_at(index);
    const bool is_call = word.end() == text_at(index + 1).begin() && text_at(index + 1) == "(";
    const bool is_local =
        syntax::value_length(word) != 0 ||
        (is_name(word) && !is_key_at(index) && !is_call && std::ranges::count(kRuleKeywords, word) == 0);
    if (is_local && index != focus_ && std::ranges::count(names, word) == 0) names.push_back(word);
  }
  return names;
}

std::vector<std::string_view> Surroundings::labels() const {
  std::vector<std::string_view> names;
  for (int index = 0; std::cmp_less(index, words_.size()); ++index) {
    if (index != focus_ && is_label_at(index)) names.push_back(text_at(index));
  }
  return names;
}

}  // namespace remir::lsp
