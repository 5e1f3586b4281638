# Each project is sound as written. A bug is: its kind, its report, a passage of the sound code,
# what takes that passage's place, and the tests that then fail.
shop:
  files:
    shop/prices.py: |
      def discounted(cents, percent):
          if not 0 <= percent <= 100:
              raise ValueError("bad percent")
          return cents - cents * percent // 100

      def shipping(cents):
          """Orders of 5000 cents or more ship free."""
          return 0 if cents >= 5000 else 499
    shop/cart.py: |
      from shop.prices import discounted, shipping

      class Cart:
          def __init__(self):
              self.lines = {}

          def add(self, name, cents, count=1):
              held = self.lines.get(name, (cents, 0))[1]
              self.lines[name] = (cents, held + count)
              return self

          def subtotal(self):
              return sum(cents * count for cents, count in self.lines.values())

          def total(self, percent=0):
              if not self.lines:
                  return 0
              goods = discounted(self.subtotal(), percent)
              return goods + shipping(goods)
    tests/test_shop.py: |
      from shop.cart import Cart
      from shop.prices import discounted, shipping

      def test_discount():
          assert discounted(1000, 25) == 750
          assert discounted(1000, 100) == 0

      def test_shipping():
          assert [shipping(4999), shipping(5000)] == [499, 0]

      def test_adding_twice():
          assert Cart().add("pen", 100).add("pen", 100, 2).subtotal() == 300

      def test_empty():
          assert Cart().total() == 0

      def test_total():
          assert Cart().add("lamp", 6000).total(50) == 3499
  bugs:
    - [boundary, An order of exactly 50.00 was charged for shipping., "cents >= 5000", "cents > 5000", shipping]
    - [state, Adding an item a second time forgets the first., "held + count", "count", adding_twice]
    - [missing-case, An empty cart costs 4.99., "        if not self.lines:\n            return 0\n", "", empty]
    - [wrong-name, Small discounted orders sometimes ship free., "shipping(goods)", "shipping(self.subtotal())", total]
    - [boundary, A voucher for the full price crashes the checkout., "percent <= 100", "percent < 100", discount]
    - [logic, Quantities have no effect on the subtotal., "cents * count for", "cents for", adding_twice]
dates:
  files:
    dates/years.py: |
      DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]

      def is_leap(year):
          return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)

      def month_length(year, month):
          return DAYS[month - 1] + (month == 2 and is_leap(year))
    dates/steps.py: |
      from dates.years import month_length

      def next_day(year, month, day):
          if day < month_length(year, month):
              return year, month, day + 1
          if month == 12:
              return year + 1, 1, 1
          return year, month + 1, 1

      def day_of_year(year, month, day):
          return sum(month_length(year, m) for m in range(1, month)) + day

      def iso(year, month, day):
          return f"{year}-{month:02}-{day:02}"
    tests/test_dates.py: |
      from dates.steps import day_of_year, iso, next_day
      from dates.years import is_leap, month_length

      def test_leap():
          assert [is_leap(y) for y in (1900, 2000, 2023, 2024)] == [False, True, False, True]

      def test_month_length():
          assert [month_length(2024, m) for m in (1, 2, 4)] == [31, 29, 30]

      def test_month_end():
          assert next_day(2023, 4, 30) == (2023, 5, 1)

      def test_new_year():
          assert next_day(2023, 12, 31) == (2024, 1, 1)

      def test_day_of_year():
          assert day_of_year(2023, 3, 1) == 60

      def test_iso():
          assert iso(2023, 3, 7) == "2023-03-07"
  bugs:
    - [missing-case, 29 February 2000 is said not to exist., "(year % 100 != 0 or year % 400 == 0)", "year % 100 != 0", leap]
    - [logic, Every month of 2024 is a day too long except February., "(month == 2 and is_leap(year))", "is_leap(year)", month_length]
    - [boundary, The calendar shows a 31st of April., "day < month_length", "day <= month_length", month_end new_year]
    - [logic, After New Year's Eve the date jumps back a year., "year + 1, 1, 1", "year, 1, 1", new_year]
    - [boundary, Day numbers are about a month too high., "range(1, month)", "range(1, month + 1)", day_of_year]
    - [text, Dates early in a month sort wrongly as text., "{day:02}", "{day}", iso]
cache:
  files:
    cache/store.py: |
      from collections import OrderedDict

      class Store:
          """Drops the least recently used key when it is over its size."""

          def __init__(self, size):
              self.size, self.items = size, OrderedDict()

          def get(self, key, default=None):
              if key not in self.items:
                  return default
              self.items.move_to_end(key)
              return self.items[key]

          def put(self, key, value):
              self.items.pop(key, None)
              self.items[key] = value
              if len(self.items) > self.size:
                  self.items.popitem(last=False)
    cache/memo.py: |
      from cache.store import Store

      MISSING = object()

      def memoize(function, size=8):
          store = Store(size)

          def wrapper(*args):
              value = store.get(args, MISSING)
              if value is MISSING:
                  value = function(*args)
                  store.put(args, value)
              return value

          return wrapper
    tests/test_cache.py: |
      from cache.memo import memoize
      from cache.store import Store

      def filled(keys):
          store = Store(2)
          for key in keys:
              store.put(key, key.upper())
          return store

      def test_evicts_oldest():
          assert list(filled("abc").items) == ["b", "c"]

      def test_read_refreshes():
          store = filled("ab")
          store.get("a")
          store.put("c", "C")
          assert store.get("a") == "A"

      def test_write_refreshes():
          assert list(filled("abac").items) == ["a", "c"]

      def test_memo_result():
          assert memoize(pow)(2, 3) == 8

      def test_memo_calls_once():
          calls = []
          note = memoize(calls.append)
          note(1), note(1)
          assert calls == [1]

      def test_default():
          assert Store(1).get("x", 5) == 5
  bugs:
    - [logic, A full cache never takes in a new key., "last=False", "last=True", evicts_oldest write_refreshes]
    - [boundary, The cache holds one item fewer than its size., "> self.size", ">= self.size", evicts_oldest read_refreshes write_refreshes]
    - [state, Keys that are read all the time still get evicted., "        self.items.move_to_end(key)\n", "", read_refreshes]
    - [state, A key that was just overwritten is the next to be dropped., "        self.items.pop(key, None)\n", "", write_refreshes]
    - [missing-case, Functions that return nothing are run again on every call., "if value is MISSING:", "if value is MISSING or value is None:", memo_calls_once]
    - [wrong-name, Memoizing does not make anything faster., "store.put(args, value)", "store.put(value, args)", memo_calls_once]
roman:
  files:
    roman/symbols.py: |
      PAIRS = [
          (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"),
          (50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
      ]
      VALUES = {symbol: value for value, symbol in PAIRS if len(symbol) == 1}
    roman/convert.py: |
      from roman.symbols import PAIRS, VALUES

      def to_roman(number):
          if not 0 < number < 4000:
              return None
          text = ""
          for value, symbol in PAIRS:
              while number >= value:
                  text += symbol
                  number -= value
          return text

      def from_roman(text):
          values = [VALUES[letter] for letter in text.upper()]
          total = 0
          for value, following in zip(values, values[1:] + [0]):
              total += -value if value < following else value
          return total
    tests/test_roman.py: |
      from roman.convert import from_roman, to_roman

      def test_repeats():
          assert to_roman(3002) == "MMMII"

      def test_pairs():
          assert to_roman(1949) == "MCMXLIX"

      def test_range():
          assert [to_roman(0), to_roman(4000)] == [None, None]

      def test_reading():
          assert [from_roman("XIV"), from_roman("XXX")] == [14, 30]

      def test_lower_case():
          assert from_roman("vi") == 6
  bugs:
    - [logic, Numerals never repeat a letter., "while number >= value", "if number >= value", repeats]
    - [missing-case, Forty is written with four letters., ' (40, "XL"),', "", pairs]
    - [boundary, Zero gives an empty string where None is expected., "0 < number", "0 <= number", range]
    - [boundary, Numerals with a repeated letter are read too low., "value < following", "value <= following", reading]
    - [text, Reading a page number such as vi raises KeyError., "text.upper()", "text", lower_case]
    - [boundary, The last letter of a numeral is ignored., "values[1:] + [0]", "values[1:]", reading lower_case]
graph:
  files:
    graph/build.py: |
      def undirected(edges):
          graph = {}
          for a, b in edges:
              graph.setdefault(a, []).append(b)
              graph.setdefault(b, []).append(a)
          return graph
    graph/search.py: |
      from collections import deque

      def shortest_path(graph, start, goal):
          queue, seen = deque([[start]]), {start}
          while queue:
              path = queue.popleft()
              if path[-1] == goal:
                  return path
              for node in graph.get(path[-1], []):
                  if node not in seen:
                      seen.add(node)
                      queue.append(path + [node])
          return None

      def distance(graph, start, goal):
          path = shortest_path(graph, start, goal)
          return -1 if path is None else len(path) - 1
    tests/test_graph.py: |
      from graph.build import undirected
      from graph.search import distance, shortest_path

      RING = undirected(["ab", "bc", "ae", "ed", "dc", "xy"])

      def test_both_ways():
          assert undirected(["ab"]) == {"a": ["b"], "b": ["a"]}

      def test_shortest():
          assert shortest_path(RING, "a", "c") == ["a", "b", "c"]

      def test_same_node():
          assert shortest_path(RING, "a", "a") == ["a"]

      def test_distance():
          assert distance(RING, "x", "y") == 1

      def test_unreachable():
          assert distance(RING, "a", "x") == -1

      def test_unknown_node():
          assert shortest_path(RING, "q", "a") is None
  bugs:
    - [logic, Routes take the long way round., "queue.popleft()", "queue.pop()", shortest]
    - [missing-case, Roads can be travelled in only one direction., "graph.setdefault(b, []).append(a)", "graph.setdefault(b, [])", both_ways]
    - [boundary, Neighbours are reported as two steps apart., "len(path) - 1", "len(path)", distance]
    - [missing-case, Searching from a place that is not on the map crashes., "graph.get(path[-1], [])", "graph[path[-1]]", unknown_node]
    - [state, A junction keeps only some of its roads., "graph.setdefault(a, []).append(b)", "graph[a] = [b]", shortest]
    - [logic, Asking for the distance to an island raises TypeError., "-1 if path is None else", "-1 if path == [] else", unreachable]
stats:
  files:
    stats/centre.py: |
      def mean(values):
          return sum(values) / len(values)

      def median(values):
          ordered = sorted(values)
          middle = len(ordered) // 2
          if len(ordered) % 2:
              return ordered[middle]
          return mean(ordered[middle - 1 : middle + 1])
    stats/spread.py: |
      from stats.centre import mean

      def variance(values):
          """The sample variance."""
          centre = mean(values)
          return sum((v - centre) ** 2 for v in values) / (len(values) - 1)

      def moving_average(values, width):
          starts = range(len(values) - width + 1)
          return [mean(values[i : i + width]) for i in starts]

      def rescale(values):
          low, high = min(values), max(values)
          if low == high:
              return [0 for _ in values]
          return [(v - low) / (high - low) for v in values]
    tests/test_stats.py: |
      from stats.centre import median
      from stats.spread import moving_average, rescale, variance

      def test_median_odd():
          assert median([9, 1, 5]) == 5

      def test_median_even():
          assert median([1, 2, 3, 10]) == 2.5

      def test_variance():
          assert variance([2, 4, 6]) == 4

      def test_moving_average():
          assert moving_average([1, 3, 5, 7], 2) == [2, 4, 6]

      def test_rescale():
          assert rescale([10, 15, 20]) == [0, 0.5, 1]

      def test_rescale_flat():
          assert rescale([3, 3]) == [0, 0]
  bugs:
    - [logic, The median depends on the order of the data., "sorted(values)", "list(values)", median_odd]
    - [arithmetic, Some medians lose their fraction., "sum(values) / len", "sum(values) // len", median_even]
    - [arithmetic, The variance is lower than a spreadsheet's., "(len(values) - 1)", "len(values)", variance]
    - [boundary, The smoothed series lacks its last point., "- width + 1", "- width", moving_average]
    - [missing-case, Rescaling a constant series crashes., "    if low == high:\n        return [0 for _ in values]\n", "", rescale_flat]
    - [arithmetic, Rescaled values never reach 1., "/ (high - low)", "/ high", rescale]
bank:
  files:
    bank/account.py: |
      class Account:
          def __init__(self, balance=0, history=None):
              self.balance = balance
              self.history = [] if history is None else history

          def deposit(self, amount):
              self.balance += amount
              self.history.append(amount)

          def withdraw(self, amount):
              if amount <= 0 or amount > self.balance:
                  return False
              self.balance -= amount
              self.history.append(-amount)
              return True
    bank/services.py: |
      def transfer(source, target, amount):
          if source.withdraw(amount):
              target.deposit(amount)

      def with_interest(balance, rate, years):
          """Compounded once a year."""
          return round(balance * (1 + rate) ** years, 2)
    tests/test_bank.py: |
      from bank.account import Account
      from bank.services import transfer, with_interest

      def test_withdraw_all():
          assert Account(50).withdraw(50) is True

      def test_negative():
          assert Account(50).withdraw(-5) is False

      def test_history():
          account = Account()
          account.deposit(9)
          account.withdraw(4)
          assert account.history == [9, -4]

      def test_separate_histories():
          Account().deposit(1)
          assert Account().history == []

      def test_transfer():
          a, b = Account(10), Account(1)
          transfer(a, b, 7)
          transfer(a, b, 7)
          assert [a.balance, b.balance] == [3, 8]

      def test_interest():
          assert with_interest(100, 0.1, 2) == 121
  bugs:
    - [boundary, Customers cannot empty their account., "amount > self.balance", "amount >= self.balance", withdraw_all]
    - [missing-case, Withdrawing a negative sum creates money., "amount <= 0 or ", "", negative]
    - [state, New accounts show other people's transactions., "history=None", "history=[]", separate_histories]
    - [logic, A refused transfer still reaches the payee., "    if source.withdraw(amount):\n        target", "    source.withdraw(amount)\n    target", transfer]
    - [arithmetic, Savings grow too slowly over several years., "(1 + rate) ** years", "(1 + rate * years)", interest]
    - [arithmetic, Statements show withdrawals as income., "append(-amount)", "append(amount)", history]
calc:
  files:
    calc/tokens.py: |
      import re

      def tokenize(text):
          found = re.findall(r"\d+|[-+*/()]", text)
          return [int(t) if t.isdigit() else t for t in found]
    calc/parser.py: |
      from calc.tokens import tokenize

      def evaluate(text):
          return expression(tokenize(text))

      def expression(tokens):
          value = term(tokens)
          while tokens and tokens[0] in ("+", "-"):
              sign = 1 if tokens.pop(0) == "+" else -1
              value += sign * term(tokens)
          return value

      def term(tokens):
          value = atom(tokens)
          while tokens and tokens[0] in ("*", "/"):
              operator, right = tokens.pop(0), atom(tokens)
              value = value * right if operator == "*" else value / right
          return value

      def atom(tokens):
          token = tokens.pop(0)
          if token == "-":
              return -atom(tokens)
          if token == "(":
              token = expression(tokens)
              del tokens[0]
          return token
    tests/test_calc.py: |
      from calc.parser import evaluate

      def test_long_number():
          assert evaluate("120 + 3") == 123

      def test_precedence():
          assert evaluate("2 + 3 * 4") == 14

      def test_left_to_right():
          assert evaluate("9 - 3 - 2") == 4

      def test_brackets():
          assert evaluate("(1 + 2) * 3") == 9

      def test_division():
          assert evaluate("7 / 2") == 3.5

      def test_negation():
          assert evaluate("-2 + 5") == 3
  bugs:
    - [text, Numbers above nine give nonsense., '\d+|', '\d|', long_number]
    - [wrong-name, A chain of subtractions comes out too high., "sign * term(tokens)", "sign * expression(tokens)", left_to_right]
    - [state, Whatever follows a closing bracket is ignored., "        del tokens[0]\n", "", brackets]
    - [arithmetic, Division drops the remainder., "value / right", "value // right", division]
    - [wrong-name, A leading minus negates the whole sum., "-atom(tokens)", "-expression(tokens)", negation]
    - [wrong-name, A product after a plus sign loses its second factor., "value += sign * term(", "value += sign * atom(", precedence]
blog:
  files:
    blog/text.py: |
      import re

      def slug(title):
          return re.sub(r"[^a-z0-9]+", "-", title.lower()).strip("-")

      def shorten(text, limit):
          """At most `limit` characters, the dots included."""
          if len(text) <= limit:
              return text
          return text[: limit - 3] + "..."
    blog/pages.py: |
      from blog.text import slug

      def unique_slug(title, taken):
          candidate, number = slug(title), 2
          while candidate in taken:
              candidate = f"{slug(title)}-{number}"
              number += 1
          return candidate

      def page(posts, number, size):
          """Pages count from 1."""
          start = (number - 1) * size
          return posts[start : start + size]

      def page_count(posts, size):
          return (len(posts) + size - 1) // size
    tests/test_blog.py: |
      from blog.pages import page, page_count, unique_slug
      from blog.text import shorten, slug

      def test_slug():
          assert slug("Top 10: Cats & Dogs!") == "top-10-cats-dogs"

      def test_shorten():
          assert [shorten("abcdef", 6), shorten("abcdefg", 6)] == ["abcdef", "abc..."]

      def test_unique():
          assert unique_slug("Hi", {"hi", "hi-2"}) == "hi-3"

      def test_page():
          assert page(list("abcde"), 2, 2) == ["c", "d"]

      def test_page_count():
          assert [page_count("abcd", 2), page_count("abcde", 2)] == [2, 3]
  bugs:
    - [text, Some addresses end in a hyphen., '.strip("-")', ".strip()", slug]
    - [text, Addresses contain runs of hyphens., "0-9]+", "0-9]", slug]
    - [boundary, Teasers overflow their box., "limit - 3", "limit", shorten]
    - [wrong-name, The third post with one title gets a strange address., "{slug(title)}-", "{candidate}-", unique]
    - [boundary, The newest posts are on no page., "(number - 1) * size", "number * size", page]
    - [arithmetic, There is sometimes an empty last page., "(len(posts) + size - 1) // size", "len(posts) // size + 1", page_count]
rooms:
  files:
    rooms/clock.py: |
      def minutes(text):
          hours, rest = text.split(":")
          return int(hours) * 60 + int(rest)

      def overlap(a, b):
          """Spans are (start, end), and the end is not included."""
          return a[0] < b[1] and b[0] < a[1]
    rooms/diary.py: |
      def merged(spans):
          result = []
          for start, end in sorted(spans):
              if result and start <= result[-1][1]:
                  result[-1] = (result[-1][0], max(end, result[-1][1]))
              else:
                  result.append((start, end))
          return result

      def gaps(spans, opens, closes):
          free, cursor = [], opens
          for start, end in merged(spans):
              if start > cursor:
                  free.append((cursor, start))
              cursor = end
          if cursor < closes:
              free.append((cursor, closes))
          return free
    tests/test_rooms.py: |
      from rooms.clock import minutes, overlap
      from rooms.diary import gaps, merged

      def test_minutes():
          assert minutes("09:30") == 570

      def test_overlap():
          assert [overlap((1, 3), (2, 4)), overlap((1, 2), (2, 3))] == [True, False]

      def test_merge_unsorted():
          assert merged([(5, 6), (1, 2), (2, 3)]) == [(1, 3), (5, 6)]

      def test_merge_nested():
          assert merged([(1, 9), (2, 3)]) == [(1, 9)]

      def test_gaps():
          assert gaps([(9, 10), (12, 13)], 9, 17) == [(10, 12), (13, 17)]
  bugs:
    - [boundary, Back-to-back meetings are said to clash., "b[0] < a[1]", "b[0] <= a[1]", overlap]
    - [logic, Bookings that were entered late vanish from the overview., "sorted(spans)", "spans", merge_unsorted]
    - [missing-case, A short meeting inside a long one cuts the long one off., "max(end, result[-1][1])", "end", merge_nested]
    - [boundary, A free slot of no length is offered., "start > cursor", "start >= cursor", gaps]
    - [missing-case, The time after the last meeting is never offered., "    if cursor < closes:\n        free.append((cursor, closes))\n", "", gaps]
    - [arithmetic, Times of day are converted wrongly., "* 60", "* 100", minutes]
config:
  files:
    config/values.py: |
      def convert(text):
          if text.lower() in ("true", "false"):
              return text.lower() == "true"
          if text.removeprefix("-").isdigit():
              return int(text)
          return text
    config/reader.py: |
      from config.values import convert

      def parse(text):
          settings = {}
          for line in text.splitlines():
              line = line.strip()
              if not line or line.startswith("#"):
                  continue
              key, value = line.split("=", 1)
              settings[key.strip()] = convert(value.strip())
          return settings

      def layered(defaults, overrides):
          result = dict(defaults)
          result.update(overrides)
          return result
    tests/test_config.py: |
      from config.reader import layered, parse

      def test_booleans():
          assert parse("a=True\nb=false") == {"a": True, "b": False}

      def test_numbers():
          assert parse("a = 3\nb = -4") == {"a": 3, "b": -4}

      def test_comments():
          assert parse("a=x\n\n# note\nb=y") == {"a": "x", "b": "y"}

      def test_equals_in_value():
          assert parse("query=a=b") == {"query": "a=b"}

      def test_layers():
          defaults = {"a": 1, "b": 2}
          assert layered(defaults, {"b": 3}) == {"a": 1, "b": 3}
          assert defaults == {"a": 1, "b": 2}
  bugs:
    - [logic, Switching a feature off leaves it on., 'text.lower() == "true"', "bool(text)", booleans]
    - [missing-case, Negative offsets arrive as strings., 'text.removeprefix("-")', "text", numbers]
    - [logic, Settings in the lower part of a file are lost., "continue", "break", comments]
    - [text, A connection string makes loading crash., '"=", 1', '"="', equals_in_value]
    - [state, One user's overrides leak into everybody's defaults., "dict(defaults)", "defaults", layers]
    - [text, Keys are not found when the file has spaces around the equals sign., "key.strip()", "key", numbers]
matrix:
  files:
    matrix/shape.py: |
      def zeros(rows, columns):
          return [[0] * columns for _ in range(rows)]

      def transpose(matrix):
          return [list(column) for column in zip(*matrix)]

      def rotate(matrix):
          """A quarter turn clockwise."""
          return transpose(matrix[::-1])
    matrix/algebra.py: |
      from matrix.shape import transpose, zeros

      def identity(size):
          result = zeros(size, size)
          for i in range(size):
              result[i][i] = 1
          return result

      def multiply(a, b):
          columns = transpose(b)
          return [[sum(x * y for x, y in zip(row, c)) for c in columns] for row in a]

      def determinant(m):
          if len(m) == 1:
              return m[0][0]
          total = 0
          for j, value in enumerate(m[0]):
              minor = [row[:j] + row[j + 1 :] for row in m[1:]]
              total += (-1) ** j * value * determinant(minor)
          return total
    tests/test_matrix.py: |
      from matrix.algebra import determinant, identity, multiply
      from matrix.shape import rotate, zeros

      def test_zeros():
          assert zeros(1, 2) == [[0, 0]]

      def test_identity():
          assert identity(2) == [[1, 0], [0, 1]]

      def test_rotate():
          assert rotate([[1, 2], [3, 4]]) == [[3, 1], [4, 2]]

      def test_multiply():
          assert multiply([[1, 2]], [[3, 4], [5, 6]]) == [[13, 16]]

      def test_determinant():
          assert determinant([[2, 1, 3], [0, 4, 1], [5, 2, 1]]) == -51
  bugs:
    - [state, The identity matrix is full of ones., "[[0] * columns for _ in range(rows)]", "[[0] * columns] * rows", identity]
    - [logic, Images are rotated the wrong way., "transpose(matrix[::-1])", "transpose(matrix)[::-1]", rotate]
    - [logic, Products are right only for symmetric matrices., "columns = transpose(b)", "columns = b", multiply]
    - [arithmetic, Determinants are wrong., "(-1) ** j", "-1 ** j", determinant]
    - [boundary, The identity matrix lacks its first one., "range(size)", "range(1, size)", identity]
    - [wrong-name, Blank matrices that are not square have the wrong shape., "zeros(rows, columns)", "zeros(columns, rows)", zeros]
versions:
  files:
    versions/number.py: |
      def parse(text):
          parts = [int(part) for part in text.removeprefix("v").split(".")]
          return tuple(parts + [0] * (3 - len(parts)))

      def bump(text, level):
          major, minor, patch = parse(text)
          if level == "major":
              return f"{major + 1}.0.0"
          if level == "minor":
              return f"{major}.{minor + 1}.0"
          return f"{major}.{minor}.{patch + 1}"
    versions/choose.py: |
      from versions.number import parse

      def compatible(version, wanted):
          """The same major version, and no older."""
          have, need = parse(version), parse(wanted)
          return have[0] == need[0] and have >= need

      def best(versions, wanted):
          usable = [v for v in versions if compatible(v, wanted)]
          return max(usable, key=parse, default=None)
    tests/test_versions.py: |
      from versions.choose import best, compatible
      from versions.number import bump, parse

      def test_parse():
          assert [parse("v1.2.3"), parse("2")] == [(1, 2, 3), (2, 0, 0)]

      def test_bump():
          assert [bump("1.2.3", "minor"), bump("1.2.3", "patch")] == ["1.3.0", "1.2.4"]

      def test_compatible():
          assert [compatible(v, "1.2.0") for v in ("1.2.0", "1.1.9", "2.0.0")] == [True, False, False]

      def test_best():
          assert best(["1.9.0", "1.10.0"], "1.0.0") == "1.10.0"

      def test_no_match():
          assert best(["1.0.0"], "3.0.0") is None
  bugs:
    - [logic, The resolver prefers 1.9 to 1.10., "key=parse, ", "", best]
    - [missing-case, The resolver crashes when nothing fits., ", default=None", "", no_match]
    - [boundary, The very version that was asked for is rejected., "have >= need", "have > need", compatible]
    - [logic, A new major version was installed and broke the build., "have[0] == need[0]", "have[0] >= need[0]", compatible]
    - [state, A minor release keeps the old patch number., "{minor + 1}.0", "{minor + 1}.{patch}", bump]
    - [text, Tags from the repository cannot be parsed., 'text.removeprefix("v")', 'text.removesuffix("v")', parse]
life:
  files:
    life/grid.py: |
      def read(rows):
          return {(x, y) for y, row in enumerate(rows) for x, c in enumerate(row) if c == "#"}

      def neighbours(cell):
          x, y = cell
          steps = (-1, 0, 1)
          return {(x + dx, y + dy) for dx in steps for dy in steps if dx or dy}
    life/rules.py: |
      from life.grid import neighbours

      def survives(alive, count):
          return count == 3 or (alive and count == 2)

      def step(cells):
          candidates = cells.union(*map(neighbours, cells))
          return {c for c in candidates if survives(c in cells, len(neighbours(c) & cells))}

      def run(cells, turns):
          current = cells
          for _ in range(turns):
              current = step(current)
          return current
    tests/test_life.py: |
      from life.grid import neighbours, read
      from life.rules import run, step, survives

      ROW = {(0, 1), (1, 1), (2, 1)}

      def test_read():
          assert read([".#", ".."]) == {(1, 0)}

      def test_neighbours():
          assert len(neighbours((0, 0))) == 8

      def test_rules():
          assert [survives(True, 2), survives(False, 2), survives(True, 4)] == [True, False, False]

      def test_blinker():
          assert step(ROW) == {(1, 0), (1, 1), (1, 2)}

      def test_two_turns():
          assert run(ROW, 2) == ROW

      def test_lonely():
          assert run({(0, 0)}, 1) == set()
  bugs:
    - [logic, Cells see only their diagonal neighbours., "dx or dy", "dx and dy", neighbours blinker two_turns]
    - [wrong-name, Patterns are loaded mirrored along the diagonal., "{(x, y) for y", "{(y, x) for y", read]
    - [boundary, Crowded cells never die., "count == 3", "count >= 3", rules]
    - [missing-case, No new cell is ever born., "cells.union(*map(neighbours, cells))", "set(cells)", blinker two_turns]
    - [state, The world stops changing after one turn., "step(current)", "step(cells)", two_turns]
    - [logic, Empty cells with two neighbours come alive., "(alive and count == 2)", "count == 2", rules blinker two_turns]
cipher:
  files:
    cipher/shift.py: |
      def shift(letter, by):
          if not letter.isalpha():
              return letter
          base = ord("A") if letter.isupper() else ord("a")
          return chr(base + (ord(letter) - base + by) % 26)

      def caesar(text, by):
          return "".join(shift(letter, by) for letter in text)
    cipher/vigenere.py: |
      from cipher.shift import shift

      def encrypt(text, key, direction=1):
          """The key advances on letters only."""
          offsets = [ord(k) - ord("a") for k in key.lower()]
          result, used = "", 0
          for letter in text:
              result += shift(letter, direction * offsets[used % len(offsets)])
              used += letter.isalpha()
          return result

      def decrypt(text, key):
          return encrypt(text, key, -1)
    tests/test_cipher.py: |
      from cipher.shift import caesar
      from cipher.vigenere import decrypt, encrypt

      def test_wraps():
          assert caesar("xyz", 3) == "abc"

      def test_case_and_marks():
          assert caesar("Hi, 2!", 1) == "Ij, 2!"

      def test_key_skips_spaces():
          assert encrypt("a aa", "bc") == "b cb"

      def test_key_case():
          assert encrypt("aa", "BC") == "bc"

      def test_decrypt():
          assert decrypt("bc", "bc") == "aa"
  bugs:
    - [arithmetic, Letters near the end of the alphabet come out wrong., "% 26", "% 25", wraps]
    - [text, Digits are turned into letters., "not letter.isalpha()", "not letter.isalnum()", case_and_marks]
    - [state, Messages of several words do not match other tools., "used += letter.isalpha()", "used += 1", key_skips_spaces]
    - [text, A key in capitals gives another result., "key.lower()", "key", key_case]
    - [logic, Decrypting scrambles the text further., "key, -1)", "key)", decrypt]
    - [missing-case, Capital letters are garbled., 'ord("A") if letter.isupper() else ord("a")', 'ord("a")', case_and_marks]
tasks:
  files:
    tasks/order.py: |
      def build_order(needs):
          """Each task after those it needs, or None if they form a cycle."""
          order, waiting = [], dict(needs)
          while waiting:
              ready = [t for t, before in waiting.items() if all(b in order for b in before)]
              if not ready:
                  return None
              for task in sorted(ready):
                  order.append(task)
                  del waiting[task]
          return order
    tasks/timing.py: |
      from tasks.order import build_order

      def finish_times(needs, hours):
          done = {}
          for task in build_order(needs):
              start = max((done[b] for b in needs[task]), default=0)
              done[task] = start + hours[task]
          return done

      def duration(needs, hours):
          return max(finish_times(needs, hours).values())
    tests/test_tasks.py: |
      from tasks.order import build_order
      from tasks.timing import duration, finish_times

      def house():
          return {"roof": ["walls", "beams"], "walls": ["base"], "beams": [], "base": []}

      HOURS = {"roof": 1, "walls": 4, "beams": 2, "base": 3}

      def test_order():
          assert build_order(house()) == ["base", "beams", "walls", "roof"]

      def test_empty():
          assert build_order({}) == []

      def test_cycle():
          assert build_order({"a": ["b"], "b": ["a"], "c": []}) is None

      def test_finish():
          assert finish_times(house(), HOURS)["roof"] == 8

      def test_duration():
          assert duration({"a": [], "b": []}, {"a": 5, "b": 2}) == 5
  bugs:
    - [logic, A task starts when only one of its prerequisites is done., "all(b in order for b in before)", "not before or any(b in order for b in before)", order finish]
    - [state, Planning empties the caller's table of tasks., "dict(needs)", "needs", finish duration]
    - [missing-case, Circular plans are accepted with tasks left out., "return None", "break", cycle]
    - [logic, Tasks that are ready together are not in alphabetical order., "sorted(ready)", "ready", order]
    - [wrong-name, Long chains of tasks finish too early., "done[b] for", "hours[b] for", finish]
    - [arithmetic, Work that runs in parallel is counted as if it ran in turn., "max(finish_times", "sum(finish_times", duration]
bowling:
  files:
    bowling/marks.py: |
      def rolls(card):
          """X is a strike, / a spare and - a miss."""
          pins = []
          for mark in card.replace(" ", ""):
              if mark == "X":
                  pins.append(10)
              elif mark == "/":
                  pins.append(10 - pins[-1])
              else:
                  pins.append(0 if mark == "-" else int(mark))
          return pins
    bowling/score.py: |
      from bowling.marks import rolls

      def score(card):
          pins, total, at = rolls(card), 0, 0
          for _ in range(10):
              if pins[at] == 10:
                  total += 10 + pins[at + 1] + pins[at + 2]
                  at += 1
                  continue
              frame = pins[at] + pins[at + 1]
              total += frame + (pins[at + 2] if frame == 10 else 0)
              at += 2
          return total
    tests/test_bowling.py: |
      from bowling.marks import rolls
      from bowling.score import score

      def test_marks():
          assert rolls("X 81 3/ -4") == [10, 8, 1, 3, 7, 0, 4]

      def test_open_frames():
          assert score("12" * 10) == 30

      def test_spare():
          assert score("4/ 31" + "--" * 8) == 17

      def test_strike():
          assert score("X 34" + "--" * 8) == 24

      def test_perfect():
          assert score("X" * 12) == 300
  bugs:
    - [wrong-name, Spares after the first frame are read wrongly., "pins[-1]", "pins[0]", marks]
    - [boundary, The last frame is not counted., "range(10)", "range(9)", open_frames perfect]
    - [arithmetic, Strikes earn too small a bonus., "10 + pins[at + 1] + pins[at + 2]", "10 + pins[at + 1]", strike perfect]
    - [state, Scoring a game with a strike crashes., "at += 1", "at += 2", strike perfect]
    - [boundary, The bonus for a spare is taken from the wrong roll., "(pins[at + 2] if", "(pins[at + 1] if", spare]
    - [text, Cards with spaces between the frames cannot be read., 'card.replace(" ", "")', "card.strip()", marks spare strike]
events:
  files:
    events/topics.py: |
      def matches(pattern, topic):
          """A * stands for exactly one dotted part."""
          wanted, parts = pattern.split("."), topic.split(".")
          if len(wanted) != len(parts):
              return False
          return all(w in ("*", p) for w, p in zip(wanted, parts))
    events/bus.py: |
      from events.topics import matches

      class Bus:
          def __init__(self):
              self.listeners = []

          def on(self, pattern, handler, priority=0, once=False):
              """Handlers with a higher priority run first."""
              self.listeners.append((priority, pattern, handler, once))
              self.listeners.sort(key=lambda listener: -listener[0])
              return self

          def emit(self, topic, value):
              results = []
              for listener in list(self.listeners):
                  _, pattern, handler, once = listener
                  if matches(pattern, topic):
                      results.append(handler(value))
                      if once:
                          self.listeners.remove(listener)
              return results
    tests/test_events.py: |
      from events.bus import Bus
      from events.topics import matches

      def test_wildcard():
          assert [matches("a.*", t) for t in ("a.b", "c.b")] == [True, False]

      def test_depth():
          assert matches("a.*", "a.b.c") is False

      def test_priority():
          assert Bus().on("a", str).on("a", abs, priority=5).emit("a", -1) == [1, "-1"]

      def test_once():
          bus = Bus().on("a", abs, once=True).on("a", str)
          assert [bus.emit("a", -1), bus.emit("a", -1)] == [[1, "-1"], ["-1"]]

      def test_once_waits():
          bus = Bus().on("a.*", abs, once=True)
          assert [bus.emit("b.x", -1), bus.emit("a.x", -1)] == [[], [1]]
  bugs:
    - [state, The handler after a one-off handler is skipped., "list(self.listeners)", "self.listeners", once]
    - [logic, Urgent handlers run last., "-listener[0]", "listener[0]", priority]
    - [boundary, Listeners also hear events from deeper topics., "len(wanted) != len(parts)", "len(wanted) > len(parts)", depth]
    - [logic, A pattern with a star matches unrelated topics., "return all(", "return any(", wildcard once_waits]
    - [wrong-name, Subscriptions with a star never fire., "if matches(pattern, topic)", "if matches(topic, pattern)", once_waits]
    - [logic, One-off handlers disappear before their event comes., "                if once:\n                    self", "            if once:\n                self", once_waits]
search:
  files:
    search/words.py: |
      import re

      STOP_WORDS = {"the", "a", "of"}

      def words(text):
          found = re.findall(r"\w+", text.lower())
          return [word for word in found if word not in STOP_WORDS]
    search/index.py: |
      from collections import Counter

      from search.words import words

      def build(documents):
          index = {}
          for name, text in documents.items():
              for word in words(text):
                  index.setdefault(word, Counter())[name] += 1
          return index

      def find(index, query):
          """Documents with every word of the query, those with the most hits first."""
          hits = [index.get(word, Counter()) for word in words(query)]
          if not hits:
              return []
          names = set.intersection(*map(set, hits))
          return sorted(names, key=lambda name: (-sum(h[name] for h in hits), name))
    tests/test_search.py: |
      from search.index import build, find
      from search.words import words

      INDEX = build({"one": "red fox", "two": "red red hen", "three": "blue hen"})

      def test_words():
          assert words("The Fox, again!") == ["fox", "again"]

      def test_all_words():
          assert find(INDEX, "red hen") == ["two"]

      def test_ranking():
          assert find(INDEX, "red") == ["two", "one"]

      def test_unknown_word():
          assert find(INDEX, "cat") == []

      def test_only_stop_words():
          assert find(INDEX, "the") == []
  bugs:
    - [text, Words next to punctuation are never found., 're.findall(r"\w+", text.lower())', "text.lower().split()", words]
    - [logic, Adding a word to a query gives more results., "set.intersection", "set.union", all_words]
    - [state, Repeating a word does not lift a document., "[name] += 1", "[name] = 1", ranking]
    - [missing-case, A query with a new word raises KeyError., "index.get(word, Counter())", "index[word]", unknown_word]
    - [missing-case, Searching for a very common word crashes., "    if not hits:\n        return []\n", "", only_stop_words]
    - [arithmetic, The best match is listed last., "(-sum(", "(sum(", ranking]
limits:
  files:
    limits/bucket.py: |
      class Bucket:
          """Starts full, and regains `rate` tokens a second."""

          def __init__(self, size, rate):
              self.size, self.rate = size, rate
              self.tokens, self.updated = size, 0

          def allow(self, now):
              gained = (now - self.updated) * self.rate
              self.tokens = min(self.size, self.tokens + gained)
              self.updated = now
              if self.tokens < 1:
                  return False
              self.tokens -= 1
              return True
    limits/retry.py: |
      def delays(first, longest, count):
          return [min(longest, first * 2**n) for n in range(count)]

      def retry(action, attempts):
          """Only a TimeoutError is worth another attempt."""
          for _ in range(attempts):
              try:
                  return action()
              except TimeoutError:
                  pass
          return None
    tests/test_limits.py: |
      from limits.bucket import Bucket
      from limits.retry import delays, retry

      def allowed(times):
          bucket = Bucket(2, 1)
          return [int(bucket.allow(now)) for now in times]

      def test_burst():
          assert allowed([0, 0, 0]) == [1, 1, 0]

      def test_refill():
          assert allowed([0, 0, 1, 1]) == [1, 1, 1, 0]

      def test_long_pause():
          assert allowed([60, 60, 60]) == [1, 1, 0]

      def test_delays():
          assert delays(3, 20, 4) == [3, 6, 12, 20]

      def test_attempts():
          calls = []
          def slow():
              calls.append(1)
              raise TimeoutError
          assert [retry(slow, 3), len(calls)] == [None, 3]
  bugs:
    - [missing-case, After a quiet hour a client can send thousands of requests at once., "min(self.size, self.tokens + gained)", "self.tokens + gained", long_pause]
    - [state, The limit stops working once the server has run for a while., "        self.updated = now\n", "", refill long_pause]
    - [boundary, Bursts are one request longer than allowed., "self.tokens < 1", "self.tokens < 0", burst refill long_pause]
    - [arithmetic, The waits between attempts do not double., "first * 2**n", "first * 2 * n", delays]
    - [boundary, One attempt fewer is made than was asked for., "range(attempts)", "range(1, attempts)", attempts]
    - [logic, A timeout is never retried., "            pass", "            break", attempts]
cards:
  files:
    cards/digits.py: |
      def digits(text):
          return [int(c) for c in text if c.isdigit()]

      def masked(text):
          found = "".join(map(str, digits(text)))
          return "*" * (len(found) - 4) + found[-4:]
    cards/luhn.py: |
      from cards.digits import digits

      def is_valid(text):
          """From the right, every second digit is doubled and its digits are added."""
          total = 0
          for place, digit in enumerate(reversed(digits(text))):
              if place % 2:
                  digit *= 2
              total += digit - 9 if digit > 9 else digit
          return len(digits(text)) > 1 and total % 10 == 0
    tests/test_cards.py: |
      from cards.digits import masked
      from cards.luhn import is_valid

      def test_even_length():
          assert [is_valid("18"), is_valid("81")] == [True, False]

      def test_nine():
          assert is_valid("109") is True

      def test_blank():
          assert is_valid("") is False

      def test_masked():
          assert masked("12 34 56") == "**3456"
  bugs:
    - [logic, Good numbers of even length are refused., "reversed(digits(text))", "digits(text)", even_length]
    - [boundary, Good numbers that end in 9 are refused., "digit > 9", "digit >= 9", nine]
    - [missing-case, An empty field is accepted as a card., "len(digits(text)) > 1 and ", "", blank]
    - [boundary, Receipts show the wrong digits of the card., "found[-4:]", "found[:4]", masked]
heap:
  files:
    heap/binary.py: |
      def push(items, value):
          items.append(value)
          at = len(items) - 1
          while at and items[at] < items[parent := (at - 1) // 2]:
              items[at], items[parent] = items[parent], items[at]
              at = parent

      def pop(items):
          items[0], items[-1] = items[-1], items[0]
          top, at = items.pop(), 0
          while children := [c for c in (2 * at + 1, 2 * at + 2) if c < len(items)]:
              child = min(children, key=items.__getitem__)
              if items[at] <= items[child]:
                  break
              items[at], items[child] = items[child], items[at]
              at = child
          return top
    heap/select.py: |
      from heap.binary import pop, push

      def smallest(values, count):
          items = []
          for value in values:
              push(items, value)
          return [pop(items) for _ in range(min(count, len(items)))]
    tests/test_heap.py: |
      from heap.binary import pop, push
      from heap.select import smallest

      def test_push():
          items = [2, 5, 3]
          push(items, 1)
          assert items == [1, 2, 3, 5]

      def test_pop():
          items = [1, 5, 2, 6]
          assert [pop(items), items] == [1, [2, 5, 6]]

      def test_sorts():
          assert smallest([5, 3, 8, 1, 9, 2, 7, 4], 8) == [1, 2, 3, 4, 5, 7, 8, 9]

      def test_too_few():
          assert smallest([4], 3) == [4]

      def test_none_wanted():
          assert smallest([2, 1], 0) == []
  bugs:
    - [state, A new lowest value does not always reach the top., "        at = parent\n", "", push sorts]
    - [logic, Values come out of the heap in the wrong order., "min(children, key=items.__getitem__)", "min(children)", pop sorts]
    - [missing-case, Asking for more values than there are crashes., "min(count, len(items))", "count", too_few]
    - [boundary, Removing a value sometimes raises IndexError., "c < len(items)", "c <= len(items)", sorts]
paths:
  files:
    paths/clean.py: |
      def parts(path):
          """The parts of an absolute path. Going up from the root stays there."""
          kept = []
          for part in path.split("/"):
              if part == "..":
                  kept = kept[:-1]
              elif part not in ("", "."):
                  kept.append(part)
          return kept
    paths/relate.py: |
      from paths.clean import parts

      def is_inside(path, folder):
          return parts(path)[: len(parts(folder))] == parts(folder)

      def extension(path):
          stem, _, suffix = parts(path)[-1].rpartition(".")
          return suffix if stem else ""
    tests/test_paths.py: |
      from paths.clean import parts
      from paths.relate import extension, is_inside

      def test_parts():
          assert parts("/a/./b//c/../d") == ["a", "b", "d"]

      def test_above_root():
          assert parts("/../a") == ["a"]

      def test_inside():
          assert [is_inside("/app/x", "/app"), is_inside("/apple", "/app")] == [True, False]

      def test_extension():
          assert [extension("/a.tar.gz"), extension("/.profile")] == ["gz", ""]
  bugs:
    - [missing-case, A path that climbs above the root crashes., "kept = kept[:-1]", "kept.pop()", above_root]
    - [text, Folders with similar names count as each other's contents., "parts(path)[: len(parts(folder))] == parts(folder)", "path.startswith(folder)", inside]
    - [text, Archives get the wrong extension., ".rpartition(", ".partition(", extension]
    - [missing-case, Single dots stay in cleaned paths., 'not in ("", ".")', '!= ""', parts]
editor:
  files:
    editor/history.py: |
      class History:
          def __init__(self, state):
              self.past, self.now, self.future = [], state, []

          def record(self, state):
              self.past.append(self.now)
              self.now = state
              self.future.clear()

          def undo(self):
              if self.past:
                  self.future.append(self.now)
                  self.now = self.past.pop()

          def redo(self):
              if self.future:
                  self.past.append(self.now)
                  self.now = self.future.pop()
    editor/keys.py: |
      from editor.history import History

      def typed(keys):
          """The text after some keys: < is undo, > is redo and # is backspace."""
          history = History("")
          for key in keys:
              if key == "<":
                  history.undo()
              elif key == ">":
                  history.redo()
              else:
                  history.record(history.now[:-1] if key == "#" else history.now + key)
          return history.now
    tests/test_editor.py: |
      from editor.keys import typed

      def test_backspace():
          assert typed("abc#") == "ab"

      def test_undo_at_start():
          assert typed("<a") == "a"

      def test_redo_order():
          assert typed("abc<<>") == "ab"

      def test_typing_ends_redo():
          assert typed("ab<c>") == "ac"
  bugs:
    - [state, Redo brings back text from an abandoned edit., "        self.future.clear()\n", "", typing_ends_redo]
    - [logic, Redo skips ahead several steps., "self.future.pop()", "self.future.pop(0)", redo_order]
    - [wrong-name, Undo in a new document crashes., "if self.past:", "if self.now is not None:", undo_at_start]
    - [boundary, Backspace wipes nearly everything., "now[:-1]", "now[:1]", backspace]
payroll:
  files:
    payroll/tax.py: |
      BANDS = [(0, 0), (1000, 20), (3000, 40)]

      def tax(income):
          """Each band's percentage applies only to the income within it."""
          due, rest = 0, income
          for floor, percent in reversed(BANDS):
              if rest > floor:
                  due += (rest - floor) * percent // 100
                  rest = floor
          return due
    payroll/pay.py: |
      from payroll.tax import tax

      def gross(hours, rate):
          """Hours beyond 40 are paid double."""
          overtime = max(0, hours - 40)
          return (hours + overtime) * rate

      def net(hours, rate, pension=0):
          """The pension is taken off before tax."""
          taxable = gross(hours, rate) - pension
          return taxable - tax(taxable)
    tests/test_payroll.py: |
      from payroll.pay import gross, net
      from payroll.tax import tax

      def test_bands():
          assert [tax(900), tax(2000), tax(4000)] == [0, 200, 800]

      def test_part_time():
          assert gross(30, 10) == 300

      def test_overtime():
          assert gross(45, 10) == 500

      def test_pension():
          assert net(40, 50, pension=500) == 1400
  bugs:
    - [state, High earners are taxed twice on part of their pay., "            rest = floor\n", "", bands]
    - [missing-case, Part-time staff are underpaid., "max(0, hours - 40)", "hours - 40", part_time]
    - [arithmetic, Overtime is paid too generously., "hours + overtime", "hours + 2 * overtime", overtime]
    - [wrong-name, Pension payments bring no tax relief., "tax(taxable)", "tax(gross(hours, rate))", pension]
wordgame:
  files:
    wordgame/marks.py: |
      from collections import Counter

      def marks(guess, secret):
          """G: right place. Y: elsewhere, once for each unmatched letter. Dot: neither."""
          spare = Counter(s for g, s in zip(guess, secret) if g != s)
          result = ""
          for g, s in zip(guess, secret):
              if g == s:
                  result += "G"
              elif spare[g] > 0:
                  spare[g] -= 1
                  result += "Y"
              else:
                  result += "."
          return result
    wordgame/solver.py: |
      from wordgame.marks import marks

      def candidates(words, clues):
          return [w for w in words if all(marks(guess, w) == seen for guess, seen in clues)]
    tests/test_wordgame.py: |
      from wordgame.marks import marks
      from wordgame.solver import candidates

      def test_exact():
          assert marks("cat", "cat") == "GGG"

      def test_letter_used_up():
          assert marks("eel", "bed") == ".G."

      def test_one_yellow():
          assert marks("too", "own") == ".Y."

      def test_candidates():
          assert candidates(["tub", "cub", "hat"], [("cat", "..Y")]) == ["tub"]

      def test_two_clues():
          assert candidates(["cot", "cut"], [("cat", "G.G"), ("dog", ".G.")]) == ["cot"]
  bugs:
    - [logic, A letter is yellow although its only copy is already green., " if g != s)", ")", letter_used_up]
    - [state, A doubled letter gets two yellows when the secret has it once., "            spare[g] -= 1\n", "", one_yellow]
    - [wrong-name, The solver rules out the real secret., "marks(guess, w)", "marks(w, guess)", candidates]
    - [logic, More clues make the list of candidates longer., "if all(", "if any(", two_clues]
tree:
  files:
    tree/nodes.py: |
      class Node:
          def __init__(self, key):
              self.key, self.left, self.right = key, None, None

      def insert(node, key):
          if node is None:
              return Node(key)
          if key < node.key:
              node.left = insert(node.left, key)
          elif key > node.key:
              node.right = insert(node.right, key)
          return node
    tree/walk.py: |
      def keys(node):
          return keys(node.left) + [node.key] + keys(node.right) if node else []

      def height(node):
          return 1 + max(height(node.left), height(node.right)) if node else 0

      def floor(node, limit):
          """The largest key that is not above the limit."""
          best = None
          while node:
              if node.key <= limit:
                  best, node = node.key, node.right
              else:
                  node = node.left
          return best
    tests/test_tree.py: |
      from functools import reduce

      from tree.nodes import insert
      from tree.walk import floor, height, keys

      def grown(*values):
          return reduce(insert, values, None)

      def test_order():
          assert keys(grown(4, 2, 6, 3)) == [2, 3, 4, 6]

      def test_no_duplicates():
          assert keys(grown(1, 1)) == [1]

      def test_height():
          assert height(grown(1, 2, 3)) == 3

      def test_floor():
          assert [floor(grown(4, 2, 6), n) for n in (1, 5, 6)] == [None, 4, 6]
  bugs:
    - [missing-case, Keys that are added twice are listed twice., "elif key > node.key:", "else:", no_duplicates]
    - [state, Small keys disappear when they are added., "node.left = insert(", "insert(", order]
    - [logic, Lopsided trees are reported as shallow., "1 + max(", "1 + min(", height]
    - [boundary, Looking up a key that exists gives the one below it., "node.key <= limit", "node.key < limit", floor]
votes:
  files:
    votes/count.py: |
      def first_choices(ballots, running):
          counts = dict.fromkeys(running, 0)
          for ballot in ballots:
              for name in ballot:
                  if name in running:
                      counts[name] += 1
                      break
          return counts
    votes/runoff.py: |
      from votes.count import first_choices

      def winner(ballots):
          """Drop the weakest, until one has more than half of the votes still in play."""
          running = sorted({name for ballot in ballots for name in ballot})
          while running:
              counts = first_choices(ballots, running)
              leader = max(running, key=counts.get)
              if 2 * counts[leader] > sum(counts.values()):
                  return leader
              running.remove(min(running, key=counts.get))
          return None
    tests/test_votes.py: |
      from votes.count import first_choices
      from votes.runoff import winner

      def test_counts():
          assert first_choices(["ab", "cb"], ["a", "b"]) == {"a": 1, "b": 1}

      def test_no_ballots():
          assert winner([]) is None

      def test_transfer():
          assert winner(["c"] * 4 + ["b"] * 3 + ["ab"] * 2) == "b"

      def test_half_is_not_enough():
          assert winner(["a"] * 3 + ["b"] * 2 + ["cb"]) == "b"

      def test_spent_ballots():
          assert winner(["a", "a", "b", "c", "d"]) == "a"
  bugs:
    - [logic, There are more votes than ballots., "                break\n", "", counts]
    - [boundary, A candidate won with exactly half of the votes., "] > sum(", "] >= sum(", half_is_not_enough]
    - [wrong-name, Elections with many short ballots have no winner., "sum(counts.values())", "len(ballots)", half_is_not_enough spent_ballots]
    - [logic, Candidates are dropped in alphabetical order., "min(running, key=counts.get)", "min(running)", spent_ballots]
colours:
  files:
    colours/codes.py: |
      def from_hex(code):
          code = code.lstrip("#")
          if len(code) == 3:
              code = "".join(c * 2 for c in code)
          return tuple(int(code[i : i + 2], 16) for i in (0, 2, 4))

      def to_hex(rgb):
          return "#" + "".join(f"{channel:02x}" for channel in rgb)
    colours/mix.py: |
      from colours.codes import from_hex, to_hex

      def blend(start, end, share):
          """A share of 0 gives the start, and 1 the end."""
          pairs = zip(from_hex(start), from_hex(end))
          return to_hex(round(a + (b - a) * share) for a, b in pairs)

      def brighten(code, amount):
          return to_hex(min(255, channel + amount) for channel in from_hex(code))
    tests/test_colours.py: |
      from colours.codes import from_hex, to_hex
      from colours.mix import blend, brighten

      def test_short_code():
          assert from_hex("#f80") == (255, 136, 0)

      def test_padding():
          assert to_hex((0, 10, 255)) == "#000aff"

      def test_blend():
          assert blend("#202020", "#606060", 0.25) == "#303030"

      def test_brighten():
          assert brighten("#f01020", 32) == "#ff3040"
  bugs:
    - [text, Three-digit codes give the wrong colour., '"".join(c * 2 for c in code)', "code * 2", short_code]
    - [text, Dark colours give codes that are too short., ":02x", ":x", padding]
    - [arithmetic, Gradients run away from their end colour., "(b - a)", "(a - b)", blend]
    - [boundary, Brightening a light colour gives a code of seven digits., "min(255,", "min(256,", brighten]
durations:
  files:
    durations/units.py: |
      SECONDS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
    durations/text.py: |
      import re

      from durations.units import SECONDS

      def parse(text):
          total = 0
          for amount, unit in re.findall(r"([\d.]+)([dhms])", text):
              total += float(amount) * SECONDS[unit]
          return total

      def show(seconds):
          parts = []
          for unit, size in SECONDS.items():
              amount, seconds = divmod(seconds, size)
              if amount:
                  parts.append(f"{amount}{unit}")
          return " ".join(parts) or "0s"
    tests/test_durations.py: |
      from durations.text import parse, show

      def test_several_units():
          assert parse("1h 30m") == 5400

      def test_fraction():
          assert parse("1.5m") == 90

      def test_show():
          assert show(90000) == "1d 1h"

      def test_zero():
          assert show(0) == "0s"
  bugs:
    - [state, Only the last part of a duration counts., "total +=", "total =", several_units]
    - [text, Durations with a decimal point are misread., '[\d.]+', '\d+', fraction]
    - [arithmetic, Long durations are shown slightly wrong., "86400", "84600", show]
    - [missing-case, A job that took no time shows a blank., ' or "0s"', "", zero]
warehouse:
  files:
    warehouse/lots.py: |
      def take(lots, wanted):
          """Remove units from [count, price] lots, the oldest first, and give their cost."""
          cost = 0
          while wanted and lots:
              used = min(wanted, lots[0][0])
              cost += used * lots[0][1]
              lots[0][0] -= used
              wanted -= used
              if lots[0][0] == 0:
                  lots.pop(0)
          return cost
    warehouse/orders.py: |
      import copy

      from warehouse.lots import take

      def quote(lots, wanted):
          """The cost, with the stock left as it is. None if there is too little."""
          if wanted > sum(count for count, _ in lots):
              return None
          return take(copy.deepcopy(lots), wanted)
    tests/test_warehouse.py: |
      from warehouse.lots import take
      from warehouse.orders import quote

      def test_across_lots():
          lots = [[2, 10], [5, 20]]
          assert [take(lots, 3), lots] == [40, [[4, 20]]]

      def test_quote_keeps_stock():
          lots = [[4, 10]]
          assert [quote(lots, 1), lots] == [10, [[4, 10]]]

      def test_whole_stock():
          assert quote([[2, 10]], 2) == 20

      def test_too_little():
          assert quote([[2, 10]], 3) is None
  bugs:
    - [state, Asking for a quote lowers the stock., "copy.deepcopy", "copy.copy", quote_keeps_stock]
    - [boundary, The last units can never be quoted., "wanted > sum", "wanted >= sum", whole_stock]
    - [wrong-name, Orders that span two lots cost too much., "cost += used", "cost += wanted", across_lots]
    - [logic, The newest lot vanishes when the oldest runs out., "lots.pop(0)", "lots.pop()", across_lots]
robot:
  files:
    robot/compass.py: |
      HEADINGS = "NESW"
      STEPS = {"N": (0, 1), "E": (1, 0), "S": (0, -1), "W": (-1, 0)}

      def turned(heading, side):
          by = 1 if side == "R" else -1
          return HEADINGS[(HEADINGS.index(heading) + by) % 4]
    robot/drive.py: |
      from robot.compass import STEPS, turned

      def drive(commands, size, walls=()):
          """From (0, 0), facing north. A move into a wall or off the grid is skipped."""
          place, heading = (0, 0), "N"
          for command in commands:
              if command in "LR":
                  heading = turned(heading, command)
                  continue
              ahead = tuple(p + d for p, d in zip(place, STEPS[heading]))
              if ahead not in walls and all(0 <= n < size for n in ahead):
                  place = ahead
          return place
    tests/test_robot.py: |
      from robot.compass import turned
      from robot.drive import drive

      def test_turns():
          assert [turned("W", "R"), turned("N", "L")] == ["N", "W"]

      def test_square():
          assert drive("RFLFLF", 3) == (0, 1)

      def test_edge():
          assert drive("FFFF", 3) == (0, 2)

      def test_wall():
          assert drive("FF", 3, walls=[(0, 2)]) == (0, 1)
  bugs:
    - [missing-case, Turning right from west crashes., "(HEADINGS.index(heading) + by) % 4", "HEADINGS.index(heading) + by", turns]
    - [arithmetic, The robot drives backwards when it faces west., '"W": (-1, 0)', '"W": (1, 0)', square]
    - [boundary, The robot falls off the far edge., "n < size", "n <= size", edge]
    - [wrong-name, The robot gets stuck inside walls., "if ahead not in walls", "if place not in walls", wall]
