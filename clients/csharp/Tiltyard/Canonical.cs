using System;
using System.Linq;
using System.Security.Cryptography;
using System.Text;

namespace Tiltyard
{
    /// <summary>Canonical JSON (RFC 8785) and the hash of a view.</summary>
    public static class Canonical
    {
        internal const string Escaped = "\"\\\b\f\n\r\t";
        internal const string EscapeLetters = "\"\\bfnrt";

        /// <summary>The first 16 hex digits of SHA-256 over the view's canonical form.</summary>
        public static string Hash(JsonValue view)
        {
            using (var sha256 = SHA256.Create())
            {
                var digest = sha256.ComputeHash(Encoding.UTF8.GetBytes(Text(view)));
                return string.Concat(digest.Take(8).Select(octet => octet.ToString("x2")));
            }
        }

        internal static string Text(JsonValue value) => Write(value, new StringBuilder()).ToString();

        static StringBuilder Write(JsonValue value, StringBuilder into)
        {
            var comma = "";
            if (value.IsObject)
            {
                into.Append('{');
                foreach (var key in value.Fields.Keys.OrderBy(name => name, StringComparer.Ordinal))
                {
                    Write(value[key], Quote(key, into.Append(comma)).Append(':'));
                    comma = ",";
                }
                return into.Append('}');
            }
            if (value.IsList)
            {
                into.Append('[');
                foreach (var item in value.Items)
                {
                    Write(item, into.Append(comma));
                    comma = ",";
                }
                return into.Append(']');
            }
            if (value.Content is string) return Quote(value.Text, into);
            if (value.Content is double) return into.Append(Decimals.Text(value.Number));
            return into.Append(!value.Exists ? "null" : value.IsTrue ? "true" : "false");
        }

        static StringBuilder Quote(string text, StringBuilder into)
        {
            into.Append('"');
            foreach (var character in text)
            {
                var known = Escaped.IndexOf(character);
                if (known >= 0) into.Append('\\').Append(EscapeLetters[known]);
                else if (character < ' ') into.Append("\\u").Append(((int)character).ToString("x4"));
                else into.Append(character);
            }
            return into.Append('"');
        }
    }
}
