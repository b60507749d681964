using System;
using System.Collections.Generic;
using System.Text;

namespace Tiltyard
{
    /// <summary>Reads JSON (RFC 8259). Unity and Godot share no parser that could do it.</summary>
    sealed class JsonReader
    {
        // Depth is limited because a stack overflow cannot be caught.
        const int MaxDepth = 256;

        readonly string text;
        int position;

        JsonReader(string text) { this.text = text; }

        public static JsonValue Read(string text)
        {
            var reader = new JsonReader(text);
            var value = reader.ReadValue(0);
            reader.SkipSpace();
            if (reader.position < text.Length) throw reader.Expected("the end");
            return value;
        }

        char Next => position < text.Length ? text[position] : '\0';

        JsonValue ReadValue(int depth)
        {
            if (depth > MaxDepth) throw Expected($"nesting at most {MaxDepth} deep");
            if (TakeAfterSpace("{")) return ReadObject(depth);
            if (TakeAfterSpace("[")) return ReadList(depth);
            if (Next == '"') return ReadString();
            if (Take("true")) return true;
            if (Take("false")) return false;
            if (Take("null")) return JsonValue.Null;
            return ReadNumber();
        }

        JsonValue ReadObject(int depth)
        {
            var fields = new Dictionary<string, JsonValue>();
            while (!TakeAfterSpace("}"))
            {
                if (fields.Count > 0 && !TakeAfterSpace(",")) throw Expected("a comma or }");
                var key = ReadString();
                if (!TakeAfterSpace(":")) throw Expected("a colon");
                fields[key] = ReadValue(depth + 1);
            }
            return new JsonValue(fields);
        }

        JsonValue ReadList(int depth)
        {
            var items = new List<JsonValue>();
            while (!TakeAfterSpace("]"))
            {
                if (items.Count > 0 && !TakeAfterSpace(",")) throw Expected("a comma or ]");
                items.Add(ReadValue(depth + 1));
            }
            return new JsonValue(items.ToArray());
        }

        string ReadString()
        {
            if (!TakeAfterSpace("\"")) throw Expected("text in double quotes");
            var builder = new StringBuilder();
            while (Next != '"')
            {
                if (Next < ' ') throw Expected("a closing quote");
                var character = text[position++];
                builder.Append(character == '\\' ? ReadEscape() : character);
            }
            position++;
            return builder.ToString();
        }

        char ReadEscape()
        {
            var escapeIndex = Canonical.EscapeLetters.IndexOf(Next);
            if (escapeIndex >= 0)
            {
                position++;
                return Canonical.EscapedCharacters[escapeIndex];
            }
            if (Take("/")) return '/';
            if (!Take("u")) throw Expected("an escape");
            for (var end = position + 4; position < end; position++)
            {
                if (!Uri.IsHexDigit(Next)) throw Expected("a hex digit");
            }
            return (char)Convert.ToInt32(text.Substring(position - 4, 4), 16);
        }

        double ReadNumber()
        {
            var negative = Take("-");
            var whole = Take("0") ? "0" : ReadDigits("a value");
            var fraction = Take(".") ? ReadDigits("a digit") : "";
            long exponent = 0;
            if (Take("e") || Take("E"))
            {
                var sign = !Take("+") && Take("-") ? -1 : 1;
                var fits = int.TryParse(ReadDigits("a digit"), out var power);
                exponent = sign * (fits ? power : int.MaxValue);
            }
            var magnitude = DoubleConversion.Nearest(whole + fraction, exponent - fraction.Length);
            if (double.IsInfinity(magnitude)) throw Expected("a smaller number");
            return negative ? -magnitude : magnitude;
        }

        string ReadDigits(string expected)
        {
            var start = position;
            while (Next >= '0' && Next <= '9') position++;
            if (position == start) throw Expected(expected);
            return text.Substring(start, position - start);
        }

        bool TakeAfterSpace(string token)
        {
            SkipSpace();
            return Take(token);
        }

        bool Take(string word)
        {
            if (string.CompareOrdinal(text, position, word, 0, word.Length) != 0) return false;
            position += word.Length;
            return true;
        }

        void SkipSpace()
        {
            while (Next == ' ' || Next == '\n' || Next == '\r' || Next == '\t') position++;
        }

        FormatException Expected(string expected) => new FormatException($"expected {expected} at offset {position}");
    }
}
