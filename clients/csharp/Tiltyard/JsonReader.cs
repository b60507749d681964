using System;
using System.Collections.Generic;
using System.Text;

namespace Tiltyard
{
    /// <summary>Reads JSON (RFC 8259). Unity and Godot share no parser that could do it.</summary>
    sealed class JsonReader
    {
        // A stack overflow cannot be caught.
        const int MaxDepth = 256;

        readonly string text;
        int at;

        JsonReader(string text) { this.text = text; }

        public static JsonValue Read(string text)
        {
            var reader = new JsonReader(text);
            var value = reader.Value(0);
            reader.SkipSpace();
            if (reader.at < text.Length) throw reader.Expected("the end");
            return value;
        }

        char Next => at < text.Length ? text[at] : '\0';

        JsonValue Value(int depth)
        {
            if (depth > MaxDepth) throw Expected($"nesting at most {MaxDepth} deep");
            if (Token("{")) return Object(depth);
            if (Token("[")) return List(depth);
            if (Next == '"') return Text();
            if (Take("true")) return true;
            if (Take("false")) return false;
            if (Take("null")) return JsonValue.Null;
            return Number();
        }

        JsonValue Object(int depth)
        {
            var fields = new Dictionary<string, JsonValue>();
            while (!Token("}"))
            {
                if (fields.Count > 0 && !Token(",")) throw Expected("a comma or }");
                var key = Text();
                if (!Token(":")) throw Expected("a colon");
                fields[key] = Value(depth + 1);
            }
            return new JsonValue(fields);
        }

        JsonValue List(int depth)
        {
            var items = new List<JsonValue>();
            while (!Token("]"))
            {
                if (items.Count > 0 && !Token(",")) throw Expected("a comma or ]");
                items.Add(Value(depth + 1));
            }
            return new JsonValue(items.ToArray());
        }

        string Text()
        {
            if (!Token("\"")) throw Expected("text in double quotes");
            var read = new StringBuilder();
            while (Next != '"')
            {
                if (Next < ' ') throw Expected("a closing quote");
                var character = text[at++];
                read.Append(character == '\\' ? Escaped() : character);
            }
            at++;
            return read.ToString();
        }

        char Escaped()
        {
            var known = Canonical.EscapeLetters.IndexOf(Next);
            if (known >= 0)
            {
                at++;
                return Canonical.Escaped[known];
            }
            if (Take("/")) return '/';
            if (!Take("u")) throw Expected("an escape");
            for (var end = at + 4; at < end; at++)
            {
                if (!Uri.IsHexDigit(Next)) throw Expected("a hex digit");
            }
            return (char)Convert.ToInt32(text.Substring(at - 4, 4), 16);
        }

        double Number()
        {
            var negative = Take("-");
            var whole = Take("0") ? "0" : Digits("a value");
            var fraction = Take(".") ? Digits("a digit") : "";
            long exponent = 0;
            if (Take("e") || Take("E"))
            {
                var sign = !Take("+") && Take("-") ? -1 : 1;
                var fits = int.TryParse(Digits("a digit"), out var power);
                exponent = sign * (fits ? power : int.MaxValue);
            }
            var size = Decimals.Nearest(whole + fraction, exponent - fraction.Length);
            if (double.IsInfinity(size)) throw Expected("a smaller number");
            return negative ? -size : size;
        }

        string Digits(string wanted)
        {
            var start = at;
            while (Next >= '0' && Next <= '9') at++;
            if (at == start) throw Expected(wanted);
            return text.Substring(start, at - start);
        }

        bool Token(string token)
        {
            SkipSpace();
            return Take(token);
        }

        bool Take(string word)
        {
            if (string.CompareOrdinal(text, at, word, 0, word.Length) != 0) return false;
            at += word.Length;
            return true;
        }

        void SkipSpace()
        {
            while (Next == ' ' || Next == '\n' || Next == '\r' || Next == '\t') at++;
        }

        FormatException Expected(string wanted) => new FormatException($"expected {wanted} at offset {at}");
    }
}
