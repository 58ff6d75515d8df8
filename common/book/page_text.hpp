/// @file
/// A page's Markdown as mdBook should see it. The source is written for GitHub, where comments say
/// what each block is. The book shows that, and offers to copy only what works when pasted.
#pragma once

#include <functional>
#include <string>

#include "book/markdown.hpp"

namespace course::book {

/// The file that a block quotes.
struct QuotedFile {
  std::string name;     ///< As the reader should see it
  std::string address;  ///< Of the whole file, in the site
  std::string text;
};

struct PageContext {
  Rewrite address_of;  ///< Turns the target of a link into its address in the site
  std::function<QuotedFile(const std::string& name)> quoted_file;
  /// Makes the page that a `course trace` command would, and gives its address in the site.
  Rewrite replay_of;
};

/// The arguments of `course` in a block that is marked `replay`. Throws unless they trace one of
/// the lesson's examples, and name a page with -o.
Lines replay_arguments(const std::string& command);

/// The page with the site's links, with each quoted file named and linked, and with the commands of
/// a `console` block apart from their output.
std::string text_for_reading(const std::string& markdown, const PageContext& context);

/// The same page as the search should know it: without what is folded away, such as the answers to
/// questions, and with names in code set apart from the brackets around them.
std::string text_for_searching(const std::string& markdown);

}  // namespace course::book
